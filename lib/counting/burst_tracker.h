// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/sensing/items.h>

namespace gr::subspace {

struct burst_edge {
    bool starts = false;
    std::uint64_t sample = 0;
    double time_s = unknown;
};

//! Turns one band's decisions into starts and stops. A pause of under half a window is bridged.
class burst_tracker
{
public:
    template <class Report>
    void add(const decision& result, Report report)
    {
        const extent& span = result.span;
        const std::uint64_t next_busy =
            result.occupied ? result.busy.start : span.sample_start + span.sample_count;
        // An emitter near the limit of detection is counted, though few single frames show it.
        const bool steady = d_counted && result.count > 0;
        if (span.starts_segment || !result.occupied ||
            (!steady && next_busy > d_stop.sample + span.sample_count / 2))
            finish(report);
        d_counted = result.count > 0;
        if (!result.occupied)
            return;

        const auto edge = [&](bool starts, std::uint64_t sample) {
            const auto into_window = static_cast<double>(sample - span.sample_start);
            return burst_edge{ starts, sample, span.time_s + into_window / span.sample_rate };
        };
        if (!d_in_burst)
            report(edge(true, result.busy.start));
        d_in_burst = true;
        d_stop = edge(false, result.busy.end);
    }

    template <class Report>
    void finish(Report report)
    {
        if (d_in_burst)
            report(d_stop);
        d_in_burst = false;
    }

private:
    bool d_in_burst = false;
    bool d_counted = false;
    burst_edge d_stop;
};

} // namespace gr::subspace
