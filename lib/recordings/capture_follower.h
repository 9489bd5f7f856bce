// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/io/recording.h>

namespace gr::subspace {

//! The capture that holds at each sample, with all that earlier ones have said. Asked in order.
class capture_follower
{
public:
    explicit capture_follower(const std::vector<capture>& captures) : d_captures(captures) {}

    capture at(std::uint64_t sample)
    {
        for (; d_next < d_captures.size() && d_captures[d_next].sample_start <= sample; ++d_next) {
            const capture& change = d_captures[d_next];
            advance(change.sample_start);
            if (!std::isnan(change.frequency_hz))
                d_now.frequency_hz = change.frequency_hz;
            if (!std::isnan(change.sample_rate))
                d_now.sample_rate = change.sample_rate;
            if (change.time)
                d_now.time = change.time;
        }
        advance(sample);
        return d_now;
    }

private:
    void advance(std::uint64_t sample)
    {
        if (sample == d_now.sample_start)
            return;
        const double interval_s =
            static_cast<double>(sample - d_now.sample_start) / d_now.sample_rate;
        d_now.time = d_now.time && !std::isnan(interval_s)
                         ? std::optional(d_now.time->after(interval_s))
                         : std::nullopt;
        d_now.sample_start = sample;
    }

    const std::vector<capture>& d_captures;
    std::size_t d_next = 0;
    capture d_now;
};

} // namespace gr::subspace
