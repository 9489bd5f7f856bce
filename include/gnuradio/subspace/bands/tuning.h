// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/types.h>

#include <cmath>

namespace gr::subspace {

//! One radio channel within the receiver's band.
struct tuning {
    //! A radio frequency within the band, or else an offset from the band's centre. 0 if unknown.
    double tune_hz = unknown;
    double bandwidth_hz = unknown; //!< 12.5 kHz if unknown
    //! The least output rate. If unknown, 1.25 times the bandwidth, which is the least that works.
    double channel_rate = unknown;

    bool wanted() const { return !std::isnan(tune_hz) || !std::isnan(bandwidth_hz); }

    //! A copy with nothing unknown. Throws std::invalid_argument for a bad setting.
    tuning resolved() const;

    //! From the band's centre, which may be unknown. Throws if the channel is outside the band.
    double offset_hz(double sample_rate, double centre_hz) const;

    //! Input samples for each output sample.
    int decimation(double sample_rate) const;
};

//! The channel, as Tune gives it: sample k is centred on input sample k `decimation`.
sample_matrix tune_samples(const sample_view& samples, const tuning& channel, double sample_rate,
                           double centre_hz = unknown, bool remove_dc = true);

} // namespace gr::subspace
