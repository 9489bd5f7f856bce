// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/array/calibration.h>

#include <algorithm>
#include <cstdint>
#include <memory>

namespace gr::subspace {

//! Follows the samples by which channels have slipped against the majority of them.
//!
//! A delay changes only when one lag alone explains a channel's correlation with the others, so
//! noise, tones, periodic signals, echoes and dead channels leave it as it is. Most calls just
//! check that neighbouring channels still correlate; the full search runs when that changes, and
//! at most about once in two million samples in the long run. The result depends on the samples
//! alone.
class slip_finder
{
public:
    //! Samples between calls of `update`: at most a default window, above 8 channels.
    static constexpr int interval(int channels) { return 8192 * std::clamp(channels / 8, 1, 8); }
    static constexpr int look_ahead = 12288; //!< samples that `update` can use

    explicit slip_finder(int channels);
    slip_finder(slip_finder&&) noexcept;
    slip_finder& operator=(slip_finder&&) noexcept;
    ~slip_finder();

    //! Looks at the next `length` samples of each channel, as received. True if a delay changed.
    bool update(const sample* const* channels, std::size_t length);

    //! Channel c is in step when read at t + exact_delays()[c]. Negative means early. A slip is at
    //! least a sample, and has a fraction if the signal is wide enough to show one.
    const std::vector<double>& exact_delays() const;
    const std::vector<int>& delays() const; //!< the same, rounded

    //! Delays up to this may be a wave's way across the array, and are no slips.
    void set_crossing(double samples);

    //! Fractions of a sample by which the channels are known to be late, and which are no slips.
    void set_skews(const std::vector<double>& skews);

private:
    class state;
    std::unique_ptr<state> d_state;
};

//! The delays that hold from a sample on.
struct slip_change {
    std::uint64_t sample_start = 0;
    std::vector<int> delays;
    std::vector<double> exact_delays;
};

//! What Align would find in these samples. Empty if all channels stay in step.
std::vector<slip_change> find_slips(const sample_view& samples, double crossing_samples = 0);

} // namespace gr::subspace
