// SPDX-License-Identifier: GPL-3.0-or-later
#include "calibration_json.h"
#include "files.h"
#include "numbers.h"

#include <gnuradio/subspace/array/antenna_array.h>
#include <gnuradio/subspace/io/calibration_file.h>
#include <gnuradio/subspace/io/timestamp.h>

namespace gr::subspace {

namespace {

constexpr const char* calibration_format = "gr-subspace calibration";
constexpr int calibration_version = 2; // adds `pilots`; a file without them is written as 1

const channel_response& checked(const channel_response& channel)
{
    require_range("gain_db", channel.gain_db, -200, 200);
    require_range("phase_deg", channel.phase_deg, -1e6, 1e6);
    require_range("delay_samples", channel.delay_samples, -max_slip - 0.5, max_slip + 0.5);
    return channel;
}

channel_response parse_channel_response(const input_json& entry)
{
    const auto gain_db = find_number(entry, "gain_db");
    const auto phase_deg = find_number(entry, "phase_deg");
    if (!gain_db || !phase_deg)
        refuse("a channel lacks gain_db or phase_deg");
    return { *gain_db, *phase_deg, find_number(entry, "delay_samples").value_or(0),
             find_number(entry, "coherence").value_or(unknown) };
}

//! Each pilot lists its response in the form of the channels'.
void parse_pilots(const input_json& pilots, calibration& parsed)
{
    const auto count =
        static_cast<Eigen::Index>(require_range("pilots", pilots.size(), 0, max_pilots));
    const auto n = static_cast<Eigen::Index>(
        require_range("the number of channels", parsed.channels.size(), 2, max_channels));
    parsed.pilot_directions_deg.resize(count, 2);
    parsed.pilot_responses.resize(n, count);
    for (Eigen::Index m = 0; m < count; ++m) {
        const input_json& pilot = pilots[m];
        const auto* channels = find_member(pilot, "channels", input_json::value_t::array);
        if (channels == nullptr || channels->size() != parsed.channels.size())
            refuse("pilot ", m, " must have ", n, " channels");
        parsed.pilot_directions_deg.row(m) << require_range(
            "azimuth_deg", find_number(pilot, "azimuth_deg").value_or(unknown), -360, 360),
            require_range("elevation_deg", find_number(pilot, "elevation_deg").value_or(0), -90,
                          90);
        for (Eigen::Index c = 0; c < n; ++c)
            parsed.pilot_responses(c, m) = checked(parse_channel_response((*channels)[c])).gain();
    }
}

calibration parse_own_calibration(const input_json& document)
{
    if (find_text(document, "format") != calibration_format)
        refuse("is JSON, but its format is not ", quote(calibration_format));
    require_range("version", find_count(document, "version").value_or(0), 1, calibration_version);
    calibration parsed;
    if (const auto frequency = find_number(document, "frequency_hz"))
        parsed.frequency_hz = *frequency;
    if (const auto rate = find_number(document, "sample_rate"))
        parsed.sample_rate = require_positive("sample_rate", *rate);
    if (const auto time = find_text(document, "time"))
        parsed.time_s = timestamp::parse(*time).in_seconds();
    if (const auto* channels = find_member(document, "channels", input_json::value_t::array))
        for (const input_json& entry : *channels)
            parsed.channels.push_back(parse_channel_response(entry));
    if (const auto* pilots = find_member(document, "pilots", input_json::value_t::array))
        parse_pilots(*pilots, parsed);
    return parsed;
}

std::vector<double> numbers_on_line(const std::string& line, int line_number)
{
    std::vector<double> numbers;
    std::istringstream words(line);
    for (std::string word; numbers.size() < 3 && words >> word;) {
        const auto number = parse_number(word);
        if (!number)
            refuse("line ", line_number, " has ", quote(word), ", but a calibration is JSON or ",
                   "gr-doa's numbers, with decimal points and separated by spaces");
        numbers.push_back(*number);
    }
    return numbers;
}

//! An antenna file has "gain phase" for each channel. A phase file has, for each channel but the
//! first, the phase that corrects it. Both are in radians.
calibration parse_gr_doa_calibration(std::string_view content)
{
    calibration parsed;
    std::istringstream lines{ std::string(content) };
    std::size_t columns = 0;
    int line_number = 0;
    for (std::string line; parsed.channels.size() <= max_channels && std::getline(lines, line);) {
        const std::vector<double> numbers = numbers_on_line(line, ++line_number);
        if (numbers.empty())
            continue;
        if (numbers.size() > 2 || (columns && numbers.size() != columns))
            refuse("line ", line_number, " has ", numbers.size(), " numbers, but every line must ",
                   "have a gain and a phase, or every line a phase alone");
        columns = numbers.size();
        if (columns == 2) {
            const double gain = require_positive("gain", numbers[0]);
            parsed.channels.push_back({ 20 * std::log10(gain), numbers[1] / radians_per_degree });
        } else {
            if (parsed.channels.empty())
                parsed.channels.emplace_back();
            parsed.channels.push_back({ 0, -numbers[0] / radians_per_degree });
        }
    }
    return parsed;
}

} // namespace

calibration parse_calibration(std::string_view content)
{
    content = without_byte_order_mark(content);
    const std::size_t first = content.find_first_not_of(" \t\r\n");
    calibration parsed = first != std::string_view::npos && content[first] == '{'
                             ? parse_own_calibration(parse_json(content))
                             : parse_gr_doa_calibration(content);
    require_range("the number of channels", parsed.channels.size(), 2, max_channels);
    std::for_each(parsed.channels.begin(), parsed.channels.end(), checked);
    return parsed;
}

calibration::calibration(const std::string& path)
    : calibration(path.empty() ? calibration() : load_calibration(path))
{
}

calibration load_calibration_for(const std::string& path, int channels)
{
    calibration loaded = load_calibration(path);
    loaded.check(channels);
    return loaded;
}

calibration load_calibration(const std::string& path)
{
    calibration loaded =
        naming_file(path, [&] { return parse_calibration(read_document(whole_file(path))); });
    loaded.origin = path;
    return loaded;
}

output_json calibration_json(const calibration& measured)
{
    output_json document = { { "format", calibration_format },
                             { "version",
                               measured.pilot_responses.size() > 0 ? calibration_version : 1 } };
    set_if_known(document, "frequency_hz", measured.frequency_hz);
    set_if_known(document, "sample_rate", measured.sample_rate);
    if (!std::isnan(measured.time_s))
        document["time"] = timestamp().after(measured.time_s).datetime();
    for (const channel_response& channel : measured.channels) {
        output_json entry = { { "gain_db", channel.gain_db },
                              { "phase_deg", channel.phase_deg },
                              { "delay_samples", channel.delay_samples } };
        set_if_known(entry, "coherence", channel.coherence);
        document["channels"].push_back(std::move(entry));
    }
    for (Eigen::Index m = 0; m < measured.pilot_responses.cols(); ++m) {
        output_json pilot = { { "azimuth_deg", measured.pilot_directions_deg(m, 0) },
                              { "elevation_deg", measured.pilot_directions_deg(m, 1) } };
        for (const cdouble response : measured.pilot_responses.col(m))
            pilot["channels"].push_back(
                { { "gain_db", 20 * std::log10(std::abs(response)) },
                  { "phase_deg", std::arg(response) / radians_per_degree } });
        document["pilots"].push_back(std::move(pilot));
    }
    return document;
}

void save_calibration(const calibration& measured, const std::string& path, bool overwrite)
{
    require_writable(path, overwrite);
    write_atomically(path, document_text(calibration_json(measured)));
}

} // namespace gr::subspace
