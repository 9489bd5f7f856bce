// SPDX-License-Identifier: GPL-3.0-or-later
#include "result_tables.h"

#include <gnuradio/subspace/io/report.h>
#include <gnuradio/subspace/io/timestamp.h>

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <utility>

namespace gr::subspace {

namespace {

std::string number_or_blank(double value)
{
    return std::isfinite(value) ? fmt::format("{}", value) : "";
}

void append_decision_fields(const decision& sensed, std::string& out)
{
    const extent& span = sensed.span;
    fmt::format_to(std::back_inserter(out), "{},{},{},{},{},{},{},{},{},{},{},", span.sample_start,
                   span.sample_count, number_or_blank(span.time_s),
                   number_or_blank(span.frequency_hz), span.band, sensed.count, sensed.occupied,
                   sensed.statistic, sensed.threshold, sensed.spread,
                   span.untrusted == distrust::none);
    const char* separator = "";
    for (std::size_t c = 0; c < sensed.channels.size(); ++c)
        if (sensed.channels[c].state != channel_state::ok)
            fmt::format_to(std::back_inserter(out), "{}{}={}", std::exchange(separator, " "),
                           name(sensed.channels[c].state), c);
}

} // namespace

void append_csv_header(result_kind kind, std::string& out)
{
    out += "sample_start,sample_count,time_s,frequency_hz,band,count,occupied,statistic,threshold,"
           "spread,trusted,faulty_channels";
    if (kind == result_kind::recovery_result)
        out += ",skipped,interference_rank,id,azimuth_deg,elevation_deg,error_deg,power_db,fit,"
               "interferer,paths";
    out += ",full\n";
}

void append_csv(const decision& sensed, std::string& out)
{
    append_decision_fields(sensed, out);
    fmt::format_to(std::back_inserter(out), ",{}\n", sensed.full);
}

void append_csv(const recovery_result& result, std::string& out)
{
    const int sources = std::min<int>(result.source_count, result.sources.size());
    for (int i = 0; i < std::max(sources, 1); ++i) {
        append_decision_fields(result.sensed, out);
        fmt::format_to(std::back_inserter(out), ",{},{},", result.skipped,
                       result.interference_rank);
        const source& s = result.sources[i];
        if (i < sources)
            fmt::format_to(std::back_inserter(out), "{},{},{},{},{},{},{},{}", s.id,
                           number_or_blank(s.azimuth_deg), number_or_blank(s.elevation_deg),
                           number_or_blank(s.error_deg), s.power_db, number_or_blank(s.fit),
                           s.interferer, s.path_count);
        else
            out += ",,,,,,,";
        fmt::format_to(std::back_inserter(out), ",{}\n", result.sensed.full);
    }
}

void append_kraken_csv(const recovery_result& result, const kraken_station& station,
                       std::string& out)
{
    if (result.source_count <= 0 || result.sources[0].path_count == 0)
        return;
    const extent& span = result.sensed.span;
    const auto& spectrum = result.spectrum_db;
    const auto [lowest, highest] = std::minmax_element(spectrum.begin(), spectrum.end());
    double mean_over_peak = 0;
    for (const float level_db : spectrum)
        mean_over_peak += std::pow(10, (level_db - *highest) / 10) / spectrum_points;
    const double confidence_db =
        span.untrusted == distrust::none ? -10 * std::log10(mean_over_peak) : 0;

    constexpr double year_2001 = 1e9; // an earlier time is a radio's own clock, not Unix time
    const double duration_s =
        span.sample_rate > 0 ? static_cast<double>(span.sample_count) / span.sample_rate : 0;
    const double end_s =
        span.time_s > year_2001 ? span.time_s + duration_s : timestamp::now().in_seconds();
    const source& strongest = result.sources[0];
    fmt::format_to(std::back_inserter(out),
                   "{0:.0f}, {1}, {2:.2f}, {3:.2f}, {4:.0f}, {5}, {6:.0f}, {7}, {8}, {9}, {10}, "
                   "{10}, GPS, R, R, R, R",
                   1000 * end_s, (std::lround(strongest.azimuth_deg) + 360) % 360, confidence_db,
                   strongest.power_db, span.frequency_hz > 0 ? span.frequency_hz : 0,
                   station.array_type, 1000 * duration_s, station.id, station.latitude,
                   station.longitude, station.heading_deg);
    // The bearing is clockwise, but the lobe runs counter-clockwise.
    for (int angle = 0; angle < spectrum_points; ++angle)
        fmt::format_to(std::back_inserter(out), ", {:.2f}",
                       spectrum[(spectrum_points - angle) % spectrum_points] - *lowest);
    out += " \n";
}

} // namespace gr::subspace
