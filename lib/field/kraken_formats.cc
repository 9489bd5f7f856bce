// SPDX-License-Identifier: GPL-3.0-or-later
#include "kraken_formats.h"

#include "angles.h"

#include <gnuradio/subspace/io/report.h>
#include <gnuradio/subspace/io/timestamp.h>

#include <pugixml.hpp>
#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <numeric>
#include <sstream>

namespace gr::subspace {

namespace {

//! Powers at each degree counter-clockwise, for the app to draw: a bell of two errors, or of what a
//! screen can show, at each azimuth that the emitter may have, over a floor 30 dB down.
std::array<double, 360> lobe_of(const sighting& seen)
{
    constexpr double narrowest_deg = 3, floor = 1e-3;
    const double width_deg = std::fmin(std::hypot(2 * seen.error_deg, narrowest_deg), 180);
    std::array<double, 360> lobe{};
    for (int angle = 0; angle < 360; ++angle) {
        const auto bell = [&](double azimuth_deg) {
            return std::exp(-0.5 * std::pow(turn_deg(azimuth_deg, -angle) / width_deg, 2));
        };
        lobe[angle] = floor + bell(seen.azimuth_deg);
        for (const double other : seen.other_azimuths_deg)
            lobe[angle] = std::max(lobe[angle], floor + 0.9 * bell(other));
    }
    return lobe;
}

//! The lobe's peak over its mean.
double confidence_db(const kraken_report& report, const std::array<double, 360>& lobe)
{
    return report.usable ? 10 * std::log10(360 * *std::max_element(lobe.begin(), lobe.end()) /
                                           std::accumulate(lobe.begin(), lobe.end(), 0.0))
                         : 0;
}

double or_zero(double value) { return std::isnan(value) ? 0 : value; }

} // namespace

std::vector<kraken_report> kraken_reports(const air_view& view, const station& from)
{
    constexpr double year_2001 = 1e9; // an earlier time is a radio's own clock, not Unix time
    const double duration_s = or_zero(view.duration_s());
    const place where = from.at(view.time_s, duration_s);
    const bool lost = from.placed() && std::isnan(where.latitude_deg + where.heading_deg);
    const double end_s =
        view.time_s > year_2001 ? view.time_s + duration_s : timestamp::now().in_seconds();
    std::vector<kraken_report> reports;
    for (const sighting& seen : view.sightings)
        if (!std::isnan(seen.azimuth_deg))
            reports.push_back({ seen, where, or_zero(view.frequency_hz + seen.offset_hz), end_s,
                                duration_s, seen.untrusted.empty() && !lost });
    return reports;
}

const std::string& checked_array_type(const std::string& array_type)
{
    if (array_type.empty() || !std::all_of(array_type.begin(), array_type.end(),
                                           [](unsigned char c) { return std::isalnum(c); }))
        throw std::invalid_argument("array_type must be one word, such as UCA, ULA or Custom");
    return array_type;
}

std::string kraken_line(const kraken_report& report, const std::string& id,
                        const std::string& array_type)
{
    const std::array<double, 360> lobe = lobe_of(report.seen);
    std::string line = fmt::format(
        "{0:.0f}, {1}, {2:.2f}, {3:.2f}, {4:.0f}, {5}, {6:.0f}, {7}, {8:.10g}, {9:.10g}, {10:.5g}, "
        "{10:.5g}, GPS, R, R, R, R",
        1000 * report.end_s, std::lround(compass_deg(report.seen.azimuth_deg)) % 360,
        confidence_db(report, lobe), report.seen.power_db, report.frequency_hz, array_type,
        1000 * report.duration_s, id, or_zero(report.where.latitude_deg),
        or_zero(report.where.longitude_deg), or_zero(report.where.heading_deg));
    const double lowest = *std::min_element(lobe.begin(), lobe.end());
    for (const double power : lobe)
        fmt::format_to(std::back_inserter(line), ", {:.2f}", 10 * std::log10(power / lowest));
    return line + " \n";
}

std::string kraken_xml(const kraken_report& report, const std::string& id)
{
    pugi::xml_document document;
    const auto add = [](pugi::xml_node parent, const char* name, double value, int decimals) {
        parent.append_child(name).text() = fmt::format("{:.{}f}", or_zero(value), decimals).c_str();
    };
    pugi::xml_node data = document.append_child("DATA");
    data.append_child("STATION_ID").text() = id.c_str();
    add(data, "TIME", 1000 * report.end_s, 0);
    add(data, "GPS_TIME", report.where.has_fix() ? 1000 * report.end_s : 0, 0);
    add(data, "FREQUENCY", report.frequency_hz / 1e6, 6);
    const pugi::xml_node location = data.append_child("LOCATION");
    add(location, "LATITUDE", report.where.latitude_deg, 7);
    add(location, "LONGITUDE", report.where.longitude_deg, 7);
    add(location, "HEADING", report.where.heading_deg, 2);
    add(location, "SPEED", report.where.speed_m_s, 2);
    add(data, "DOA", compass_deg(-report.seen.azimuth_deg), 2); // counter-clockwise
    add(data, "PWR", std::isnan(report.seen.azimuth_deg) ? 0 : report.seen.power_db + 100, 2);
    add(data, "CONF", 100 * confidence_db(report, lobe_of(report.seen)), 0);
    add(data, "LATENCY", 1000 * report.duration_s, 0);
    add(data, "PROCESSING_TIME", 0, 0);
    add(data, "ADC_OVERDRIVE", report.seen.untrusted == name(distrust::overload), 0);
    add(data, "NUM_CORRELATED_SOURCES", 0, 0);
    add(data, "SNR_DB", report.seen.power_db, 2);
    std::ostringstream text;
    document.save(text, "", pugi::format_raw | pugi::format_no_declaration);
    return text.str();
}

bool same_emitter(const sighting& a, const sighting& b)
{
    constexpr double same_direction_deg = 5;
    return a.id == b.id || (!(std::abs(a.offset_hz - b.offset_hz) > b.bandwidth_hz / 2) &&
                            std::abs(turn_deg(a.azimuth_deg, b.azimuth_deg)) < same_direction_deg);
}

bool kraken_pace::admits(const air_view& view, const sighting& seen)
{
    constexpr double usual_rate = 2.4e6;
    const double clock_s = static_cast<double>(view.sample_start + view.sample_count) /
                           (view.sample_rate > 0 ? view.sample_rate : usual_rate);
    while (!d_recent.empty() &&
           std::abs(clock_s - d_recent.front().first) >= 0.99) // a second, give or take a block
        d_recent.pop_front();
    const bool listed = std::any_of(d_recent.begin(), d_recent.end(), [&](const auto& earlier) {
        return same_emitter(earlier.second, seen);
    });
    if (!listed)
        d_recent.emplace_back(clock_s, seen);
    return !listed;
}

} // namespace gr::subspace
