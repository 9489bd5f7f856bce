// SPDX-License-Identifier: GPL-3.0-or-later
#include "result_tables.h"

#include <gnuradio/subspace/io/report.h>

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
    if (kind == result_kind::transmission) {
        out += "id,emitter,sample_start,sample_count,time_s,duration_s,offset_hz,frequency_hz,"
               "bandwidth_hz,snr_db,azimuth_deg,elevation_deg,error_deg,fit,trusted,paths\n";
        return;
    }
    out += "sample_start,sample_count,time_s,frequency_hz,band,count,occupied,statistic,threshold,"
           "spread,trusted,faulty_channels";
    if (kind == result_kind::recovery_result)
        out += ",skipped,interference_rank,id,azimuth_deg,elevation_deg,error_deg,power_db,fit,"
               "interferer,paths";
    out += ",full\n";
}

void append_csv(const transmission& heard, std::string& out)
{
    const source& s = heard.bearing;
    fmt::format_to(std::back_inserter(out), "{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{}\n",
                   heard.id, heard.emitter, heard.sample_start, heard.sample_count,
                   number_or_blank(heard.time_s), heard.duration_s(), heard.offset_hz,
                   number_or_blank(heard.frequency_hz), heard.bandwidth_hz, heard.snr_db,
                   number_or_blank(s.azimuth_deg), number_or_blank(s.elevation_deg),
                   number_or_blank(s.error_deg), number_or_blank(s.fit),
                   heard.untrusted == distrust::none, s.path_count);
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

} // namespace gr::subspace
