// SPDX-License-Identifier: GPL-3.0-or-later
#include "stream_clock.h"

#include <cmath>

namespace gr::subspace {

double stream_clock::seconds_since_stamp(std::uint64_t offset) const
{
    if (offset == d_offset)
        return 0;
    return static_cast<double>(static_cast<std::int64_t>(offset - d_offset)) / d_rate;
}

double stream_clock::time_at(std::uint64_t offset) const
{
    return d_seconds + (d_fraction + seconds_since_stamp(offset));
}

void stream_clock::set_rate(std::uint64_t offset, double rate)
{
    if (!std::isnan(d_rate)) {
        d_fraction += seconds_since_stamp(offset);
        d_offset = offset;
    }
    d_rate = rate;
}

bool stream_clock::is_gap(std::uint64_t offset, double seconds, double fraction)
{
    const double jump =
        (seconds - d_seconds) + (fraction - d_fraction - seconds_since_stamp(offset));
    // Hosts and files often round their stamps to a microsecond.
    if (!(std::abs(jump) > std::fmax(0.5 / d_rate, 1.01e-6)))
        return false;
    const bool absurd = jump < 0 || jump > 3600;
    const bool close = offset - d_last_jump < (absurd ? d_window : d_frame);
    d_jumps_in_a_row = close ? std::min(d_jumps_in_a_row + 1, 3) : 1;
    d_last_jump = offset;
    return d_jumps_in_a_row < 3;
}

void stream_clock::set_time(std::uint64_t offset, double seconds, double fraction)
{
    if (!std::isfinite(seconds + fraction))
        return;
    d_offset = offset;
    d_seconds = seconds;
    d_fraction = fraction;
}

} // namespace gr::subspace
