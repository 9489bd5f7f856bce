// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "excerpt.h"

//! \file
//! What the weakest eigenbeams say: how many snapshots the noise has, and whether it is noise.

namespace gr::subspace {

//! `samples_per_snapshot`, unswayed by impulses and by gain steps every `run` samples.
double noise_colour(const waveform& beam, Eigen::Index run);

//! Noise has one spectrum in every direction, so its covariance at any lag is a multiple of the
//! identity. This is how far the two rows of `weakest` depart from that, where 1 is the limit of
//! chance and of flaws. With `both_noise` false, only the last row is taken for noise.
double hidden_emitters(const sample_matrix& weakest, bool both_noise);

//! The share of a beam's power that lies under the median of its spectrum, stop bands aside.
double spectral_floor(const waveform& beam);

} // namespace gr::subspace
