// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/types.h>

#include <vector>

//! \file
//! The noise under a busy band, with no capture of noise alone. A stripe is a few neighbouring
//! bins. Its noise is a level, which the tuner's filter sets, times a shape: the channels' gains,
//! their ripple, and the part that the sky puts in all antennas alike.

namespace gr::subspace::tiles {

struct stripe_covariances {
    std::vector<cmatrix> matrices; //!< by ascending frequency
    double snapshots = 0;          //!< in each
};

//! The noise covariance of each stripe. The shape is the mean over `reach` stripes to each side.
//! `sky` is the covariance that noise from all directions would have, or empty if it is not known.
std::vector<cmatrix> fit_noise(stripe_covariances stripes, int reach, const cmatrix& sky);

//! Whether whitened stripes show that an emitter has come to fill the band, over the same noise.
bool shows_wide_emitter(const stripe_covariances& whitened);

//! The value that this share of the values lie under.
template <class Value>
Value quantile_of(std::vector<Value> values, double share)
{
    const auto at = values.begin() + static_cast<std::ptrdiff_t>(share * values.size());
    std::nth_element(values.begin(), at, values.end());
    return *at;
}

} // namespace gr::subspace::tiles
