// SPDX-License-Identifier: GPL-3.0-or-later
#include "io/files.h"
#include "io/json.h"
#include "io/numbers.h"

#include <gnuradio/subspace/field/locator.h>
#include <gnuradio/subspace/interruption.h>

#include <boost/algorithm/string.hpp>

#include <fstream>

namespace gr::subspace {

//! Turns lines of results into bearings. A row of CSV becomes an object with the JSON keys first.
class bearing_reader
{
public:
    explicit bearing_reader(locator& to) : d_to(to) {}

    void add_line(const std::string& line)
    {
        if (line.find_first_not_of(" ,;\t\r") == std::string::npos)
            return;
        if (line[line.find_first_not_of(" \t")] == '{')
            return add_result(parse_json(line));
        std::vector<std::string> cells;
        boost::split(cells, line, boost::is_any_of(","));
        for (std::string& cell : cells)
            boost::trim_if(cell, boost::is_any_of(" \r\""));
        constexpr std::size_t kraken_fields = 377;
        if (std::count(cells.begin(), cells.end(), "sample_start"))
            d_header = cells;
        else if (cells.size() == d_header.size())
            add_result(csv_result(cells));
        else if (cells.size() >= kraken_fields)
            add_result(kraken_result(cells));
        else
            refuse("is no result of --json, --csv or --kraken-csv, as they write it");
    }

    void add_result(const input_json& result)
    {
        const auto* sources = find_member(result, "sources", input_json::value_t::array);
        if (!sources)
            return add_source(result, result);
        for (const input_json& source : *sources)
            add_source(result, source);
    }

private:
    input_json csv_result(const std::vector<std::string>& cells) const
    {
        input_json result = input_json::object();
        for (std::size_t i = 0; i < cells.size(); ++i) {
            const std::string& key = d_header[i];
            const auto number = parse_number(cells[i]);
            if (key == "other_bearings_deg") {
                std::istringstream list(cells[i]);
                for (double other = 0; list >> other;)
                    result["ambiguities"].push_back({ { "true_bearing_deg", other } });
            } else if (key == "trusted" || key == "fix") {
                result[key] = boost::iequals(cells[i], "true");
            } else if (!cells[i].empty()) {
                result[key] =
                    number && key != "station" ? input_json(*number) : input_json(cells[i]);
            }
        }
        return result;
    }

    //! The app states no error, and marks what it does not know with zeros.
    static input_json kraken_result(const std::vector<std::string>& cells)
    {
        constexpr double usual_error_deg = 2;
        const auto number = [&](int field) {
            const auto value = parse_number(cells[field - 1]);
            if (!value)
                refuse("has ", quote(cells[field - 1]), " in field ", field,
                       ", which is no number");
            return *value;
        };
        input_json result = { { "time_s", number(1) / 1000 },
                              { "azimuth_deg", number(2) },
                              { "error_deg", usual_error_deg },
                              { "trusted", number(3) > 0 },
                              { "frequency_hz", number(5) },
                              { "station", cells[7] },
                              { "true_bearing_deg", number(2) + number(11) } };
        if (number(9) != 0 || number(10) != 0)
            result.update({ { "latitude_deg", number(9) }, { "longitude_deg", number(10) } });
        if (cells[5] == "ULA")
            result["ambiguities"].push_back(
                { { "true_bearing_deg", 180 - number(2) + number(11) } });
        return result;
    }

    static const char* why_unusable(const input_json& result, const input_json& source)
    {
        const auto* trusted = find_member(result, "trusted", input_json::value_t::boolean);
        if (!find_text(result, "station"))
            return "without a station (give --station or --gps when you take them)";
        if (trusted && !trusted->get<bool>())
            return "untrusted";
        if (!find_number(result, "latitude_deg"))
            return "without a position";
        return find_number(source, "true_bearing_deg") ? nullptr : "without a heading";
    }

    void add_source(const input_json& result, const input_json& source)
    {
        if (!find_number(source, "azimuth_deg") && !find_number(source, "true_bearing_deg"))
            return;
        if (const char* reason = why_unusable(result, source)) {
            ++d_to.d_left_out[reason];
            return;
        }
        const auto number = [&](const char* key, double otherwise = unknown) {
            return find_number(result, key).value_or(otherwise);
        };
        map_bearing bearing;
        bearing.from = { number("latitude_deg"), number("longitude_deg") };
        bearing.bearing_deg = find_number(source, "true_bearing_deg").value();
        bearing.error_deg = std::hypot(find_number(source, "error_deg").value_or(unknown),
                                       number("heading_error_deg", 0));
        if (const auto* others = find_member(source, "ambiguities", input_json::value_t::array))
            for (const input_json& other : *others)
                bearing.other_bearings_deg.push_back(
                    find_number(other, "true_bearing_deg").value_or(unknown));
        bearing.time_s = number("time_s");
        bearing.duration_s = number("duration_s", number("sample_count") / number("sample_rate"));
        bearing.frequency_hz = number("frequency_hz");
        bearing.bandwidth_hz = number("bandwidth_hz", number("sample_rate") / number("bands", 1));
        d_to.add(find_text(result, "station").value(), std::move(bearing));
    }

    locator& d_to;
    std::vector<std::string> d_header;
};

void locator::add_json(std::string_view result)
{
    bearing_reader(*this).add_line(std::string(result));
}

void locator::add_file(const std::string& path)
{
    std::ifstream file(path == "-" ? "/dev/stdin" : path);
    if (!file || fs::is_directory(path))
        throw std::system_error(file ? EISDIR : errno, std::generic_category(), path);
    bearing_reader reader(*this);
    std::vector<char> line(4 << 20);
    for (long number = 1; file.getline(line.data(), static_cast<long>(line.size())); ++number) {
        check_interruption();
        try {
            reader.add_line(std::string(without_byte_order_mark(line.data())));
        } catch (const std::invalid_argument& error) {
            if (number == 1 || !file.eof())
                refuse(path, ": line ", number, ": ", error.what());
            ++d_left_out["on a last line that was cut short"];
        }
    }
    if (!file.eof())
        refuse(path, ": has a line of over 4 MiB, so it holds no results");
}

} // namespace gr::subspace
