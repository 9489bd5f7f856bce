// SPDX-License-Identifier: GPL-3.0-or-later
#include "geometry_words.h"

#include "files.h"
#include "numbers.h"

#include <boost/algorithm/string.hpp>

#include <algorithm>
#include <array>

namespace gr::subspace {

namespace {

std::optional<table_unit> unit_named(const std::string& word)
{
    const auto is = [&](std::initializer_list<const char*> names) {
        return std::any_of(names.begin(), names.end(),
                           [&](std::string name) { return word == name || word == name + "s"; });
    };
    if (is({ "mm", "millimetre", "millimeter" }))
        return table_unit{ 0.001 };
    if (is({ "cm", "centimetre", "centimeter" }))
        return table_unit{ 0.01 };
    if (word == "m" || is({ "metre", "meter" }))
        return table_unit{ 1 };
    if (is({ "inch", "inches" }))
        return table_unit{ 0.0254 };
    if (is({ "ft", "feet" }))
        return table_unit{ 0.3048 };
    if (is({ "wavelength", "lambda" }))
        return table_unit{ 1, length_unit::wavelengths };
    return std::nullopt;
}

std::string plain_words(std::string cell)
{
    boost::to_lower(cell);
    boost::replace_all(cell, "\u03BB", " lambda ");
    for (const char* inches : { "(in)", "[in]" })
        boost::replace_all(cell, inches, " inches ");
    return cell;
}

} // namespace

heading::heading(const std::string& cell)
{
    boost::split(d_words, plain_words(cell), !boost::is_from_range('a', 'z'));
    d_words.erase(std::remove(d_words.begin(), d_words.end(), ""), d_words.end());
}

bool heading::has(std::initializer_list<const char*> words) const
{
    return std::find_first_of(d_words.begin(), d_words.end(), words.begin(), words.end()) !=
           d_words.end();
}

int heading::axis() const
{
    const std::array named = { has({ "x", "xpos", "posx" }), has({ "y", "ypos", "posy" }),
                               has({ "z", "zpos", "posz" }) };
    return std::count(named.begin(), named.end(), true) == 1
               ? static_cast<int>(std::find(named.begin(), named.end(), true) - named.begin())
               : -1;
}

std::optional<table_unit> heading::unit() const
{
    for (const std::string& word : d_words)
        if (const auto named = unit_named(word))
            return named;
    return !d_words.empty() && d_words.back() == "in" ? unit_named("inch") : std::nullopt;
}

table_notes::table_notes(const std::vector<table_row>& rows)
{
    const auto is_letter = boost::is_from_range('a', 'z');
    for (const table_row& row : rows) {
        const std::string line = plain_words(boost::join(row.cells, " "));
        for (auto end = line.begin(); end != line.end();) {
            const auto after_last = end;
            const auto start = std::find_if(end, line.end(), is_letter);
            end = std::find_if_not(start, line.end(), is_letter);
            const std::string word(start, end);
            const auto named = unit_named(word);
            // "Wavelength: 0.69" gives a quantity, and no unit.
            const std::size_t next = line.find_first_not_of(" :=", end - line.begin());
            if (!named || (word == "wavelength" || word == "lambda"
                               ? next != std::string::npos && std::isdigit(line[next] & 0x7F)
                               : false))
                continue;
            const std::string before =
                boost::trim_right_copy_if(std::string(after_last, start), boost::is_any_of(" -"));
            d_mentions.push_back(
                { row.line, word, *named,
                  parse_number(before.substr(before.find_last_not_of("0123456789.") + 1)) });
        }
    }
}

std::optional<table_unit> table_notes::unit() const
{
    std::optional<table_unit> found;
    for (const mention& each : d_mentions) {
        if (each.amount)
            continue;
        if (found && (found->scale != each.unit.scale || found->kind != each.unit.kind))
            return std::nullopt;
        found = each.unit;
    }
    return found;
}

void table_notes::require_metres(double extent) const
{
    for (const mention& each : d_mentions) {
        // Under "radius 25 cm", a table that spans 0.5 is in metres, and one that spans 50 is not.
        const double scale = each.unit.scale;
        if (!each.amount || (scale < 1 && extent > *each.amount * std::sqrt(scale)) ||
            each.unit.kind == length_unit::wavelengths)
            refuse("line ", each.line, " mentions ", quote(each.word), ", so the unit is in ",
                   "doubt: name it in the header, as in x (", each.word, ") or x (m)");
    }
}

} // namespace gr::subspace
