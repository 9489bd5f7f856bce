// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "held_samples.h"

namespace gr::subspace {

//! Two voices that double are often nearly alike for a whole window, so its weights leave a little
//! of one in the other. On a constant envelope m, a leak c of another waveform z shows as a beat:
//!
//!     c = 2 sum of (|y| - m) (y / |y|) conj(z) / sum of |z|^2
//!
//! Takes the leaks of the `others` out of `weights`, and out of their output y. Does nothing unless
//! y has a nearly constant envelope.
void remove_leaks(const held_samples& samples, const std::vector<const cvector*>& others,
                  Eigen::VectorXcf& weights, sample* out);

} // namespace gr::subspace
