// SPDX-License-Identifier: GPL-3.0-or-later
#include "files.h"
#include "number_table.h"

#include <gnuradio/subspace/io/geometry_file.h>

#include <boost/algorithm/string.hpp>

#include <algorithm>
#include <array>

namespace gr::subspace {

namespace {

//! Where x, y and z are in a row, and in what.
struct geometry_columns {
    std::array<int, 3> index = { -1, -1, -1 };
    std::array<double, 3> scale = { 1, 1, 1 };
    length_unit unit = length_unit::metres;
};

//! The words of a heading such as "Position X (mm)".
class heading
{
public:
    explicit heading(const std::string& cell)
    {
        const std::string lower =
            boost::to_lower_copy(boost::replace_all_copy(cell, "\u03BB", " lambda "));
        boost::split(d_words, lower, !boost::is_from_range('a', 'z'));
    }

    bool has(std::initializer_list<const char*> words) const
    {
        return std::find_first_of(d_words.begin(), d_words.end(), words.begin(), words.end()) !=
               d_words.end();
    }

    //! 0, 1 or 2 if it names one axis, else -1.
    int axis() const
    {
        const std::array named = { has({ "x", "xpos", "posx" }), has({ "y", "ypos", "posy" }),
                                   has({ "z", "zpos", "posz" }) };
        return std::count(named.begin(), named.end(), true) == 1
                   ? static_cast<int>(std::find(named.begin(), named.end(), true) - named.begin())
                   : -1;
    }

    double metres() const
    {
        if (has({ "mm", "millimetres", "millimeters" }))
            return 0.001;
        if (has({ "cm", "centimetres", "centimeters" }))
            return 0.01;
        if (has({ "in", "inch", "inches" }) && !has({ "m", "metres", "meters" }) &&
            !in_wavelengths())
            return 0.0254;
        return has({ "ft", "feet" }) ? 0.3048 : 1;
    }

    bool in_wavelengths() const { return has({ "wavelength", "wavelengths", "lambda" }); }

private:
    std::vector<std::string> d_words;
};

std::optional<geometry_columns> columns_by_name(const table_row& header)
{
    geometry_columns columns;
    for (int i = 0; i < static_cast<int>(header.cells.size()); ++i) {
        const heading words(header.cells[i]);
        const int axis = words.axis();
        if (axis < 0)
            continue;
        if (columns.index[axis] >= 0)
            refuse("line ", header.line, " names the column ", "xyz"[axis], " twice");
        columns.index[axis] = i;
        columns.scale[axis] = words.metres();
        if (words.in_wavelengths())
            columns.unit = length_unit::wavelengths;
    }
    return columns.index[0] >= 0 && columns.index[1] >= 0 ? std::optional(columns) : std::nullopt;
}

geometry_columns columns_by_position(const table_row* header, const table_row& first)
{
    std::vector<int> numeric;
    for (int i = 0; i < static_cast<int>(first.cells.size()); ++i) {
        const heading words(header && header->cells.size() == first.cells.size() ? header->cells[i]
                                                                                 : "");
        if (words.has({ "lat", "latitude", "east", "easting", "north", "northing", "radius" }))
            refuse("line ", header->line, " has the column ", quote(header->cells[i]),
                   ", but positions must be x (ahead), y (to the left) and z (up)");
        const bool label =
            words.has({ "id", "index", "no", "antenna", "ant", "element", "channel", "ch" });
        if (first.numbers[i] ? !label : !numeric.empty() && !first.cells[i].empty())
            numeric.push_back(i);
    }
    if (numeric.size() < 2 || numeric.size() > 3)
        refuse("line ", first.line, " has ", numeric.size(), " values, but must have 2 or 3; ",
               "name the columns x, y and z, and use semicolons between decimal commas");
    geometry_columns columns;
    std::copy(numeric.begin(), numeric.end(), columns.index.begin());
    return columns;
}

geometry_columns find_columns(const std::vector<table_row>& rows,
                              std::vector<table_row>::const_iterator first)
{
    for (auto header = first; header != rows.begin();) {
        table_row names = *--header;
        if (names.cells[0] == "#" && names.cells.size() > first->cells.size())
            names.cells.erase(names.cells.begin());
        // Spaces split "x (mm)" in two.
        for (std::size_t i = names.cells.size(); i-- > 1;)
            if (names.cells[i].find_first_of("([") == 0) {
                names.cells[i - 1] += names.cells[i];
                names.cells.erase(names.cells.begin() + static_cast<long>(i));
            }
        const auto columns = columns_by_name(names);
        if (columns && first->number_count() > static_cast<int>(names.cells.size()))
            refuse("line ", first->line, " has more numbers than line ", names.line, " has names");
        if (columns)
            return *columns;
    }
    return columns_by_position(first == rows.begin() ? nullptr : &*(first - 1), *first);
}

int filled_cells(const table_row& row)
{
    return static_cast<int>(row.cells.size() - std::count(row.cells.begin(), row.cells.end(), ""));
}

antenna_array parse_geometry(std::string_view content, double frequency_hz)
{
    std::vector<table_row> rows = parse_number_table(content);
    // A row that starts with a number is meant as a position, even if the rest is mistyped.
    const auto is_position = [](const table_row& row) {
        return (row.number_count() > 1 && filled_cells(row) - row.number_count() < 3) ||
               (row.numbers[0] && filled_cells(row) > 1) ||
               (row.number_count() > 0 && boost::starts_with(row.cells[0], "#"));
    };
    while (!rows.empty() && rows.back().number_count() == 0) // notes under the table
        rows.pop_back();
    const auto first = std::find_if(rows.cbegin(), rows.cend(), is_position);
    if (first == rows.cend())
        refuse("has no rows of 2 or 3 numbers");
    require_range("the number of positions", rows.cend() - first, 2, max_channels);

    geometry_columns columns = find_columns(rows, first);
    const auto has_height = [z = static_cast<std::size_t>(columns.index[2])](const table_row& row) {
        return z < row.cells.size() && !row.cells[z].empty();
    };
    if (std::none_of(first, rows.cend(), has_height))
        columns.index[2] = -1;
    rmatrix positions = rmatrix::Zero(rows.cend() - first, 3);
    for (auto row = first; row != rows.cend(); ++row) {
        if (row->number_count() > first->number_count())
            refuse("line ", row->line, " has more numbers than line ", first->line);
        for (int axis = 0; axis < 3 && columns.index[axis] >= 0; ++axis) {
            const std::size_t i = columns.index[axis];
            if (i >= row->cells.size() || !row->numbers[i])
                refuse("line ", row->line, " has ",
                       quote(i < row->cells.size() ? row->cells[i] : ""), " for ", "xyz"[axis],
                       ", which is not a number");
            positions(row - first, axis) = *row->numbers[i] * columns.scale[axis];
        }
    }
    return { positions, columns.unit, frequency_hz };
}

} // namespace

antenna_array read_geometry(const std::string& path, double frequency_hz)
{
    return naming_file(path, [&] {
        const byte_range file = whole_file(path);
        require_range("its size in bytes", file.size, 0, 1 << 18);
        return parse_geometry(read_document(file), frequency_hz);
    });
}

} // namespace gr::subspace
