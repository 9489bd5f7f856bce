// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/array/calibration.h>

namespace gr::subspace {

//! Undoes one channel's response.
class channel_corrector
{
public:
    //! The most samples that `apply` reads on either side, beyond the whole delay.
    static constexpr int max_reach = 16;

    explicit channel_corrector(const channel_response& response = {});

    int whole_delay() const { return d_whole_delay; }
    int reach() const { return static_cast<int>(d_taps.size() / 2); }

    bool only_delays() const { return reach() == 0 && d_scale == sample(1); }

    //! `in` is already advanced by the whole delay.
    void apply(const sample* in, std::size_t count, sample* out) const;

private:
    int d_whole_delay;
    sample d_scale;
    std::vector<float> d_taps;
};

} // namespace gr::subspace
