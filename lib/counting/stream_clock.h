// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/types.h>

#include <cstdint>

namespace gr::subspace {

//! The time of each sample, and which time stamps mean that samples were lost.
class stream_clock
{
public:
    //! Jumps that keep coming closer than these many samples are a faulty clock, and no gaps: the
    //! first for any jump, the second for one backwards or of over an hour.
    stream_clock(double rate, std::uint64_t frame, std::uint64_t window)
        : d_rate(rate), d_frame(frame), d_window(window)
    {
    }

    double rate() const { return d_rate; }
    void set_rate(std::uint64_t offset, double rate);

    //! Whether this stamp ends the segment. Give it to `set_time` once that is done.
    bool is_gap(std::uint64_t offset, double seconds, double fraction);
    void set_time(std::uint64_t offset, double seconds, double fraction);

    double time_at(std::uint64_t offset) const;

private:
    double seconds_since_stamp(std::uint64_t offset) const;

    double d_rate;
    std::uint64_t d_frame;
    std::uint64_t d_window;
    std::uint64_t d_offset = 0;
    double d_seconds = 0; //!< apart from the fraction: their sum could not resolve a sample
    double d_fraction = unknown;
    std::uint64_t d_last_jump = 0;
    int d_jumps_in_a_row = 0;
};

} // namespace gr::subspace
