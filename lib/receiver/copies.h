// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "excerpt.h"

namespace gr::subspace {

constexpr double unpredictable_share = 0.12; //!< of a ghost, on real receivers
constexpr double faint_copy_ratio = 500;     //!< tuners' own copies are over 27 dB down

struct copy_set {
    cmatrix directions;  //!< orthonormal columns, as mixtures of the beams
    bool settled = true; //!< false if the other directions may still be related
};

//! Finds the directions among the eigenbeams that hold only a stronger emitter's copy: mirrored by
//! IQ imbalance or, if the beams have any memory, filtered by unequal channels and close echoes.
//!
//! `beams` descend in power, and `noise` is a beam with no emitter. What is left of a direction
//! after prediction is an emitter if it exceeds `threshold` times the noise.
copy_set find_copies(const sample_matrix& beams, const waveform& noise, double threshold,
                     bool has_memory);

//! The same for the beams that are `faint_copy_ratio` under the first, where a tuner's ripple, skew
//! and images lie. The result has orthonormal columns. `noise` is a power.
cmatrix find_faint_copies(const sample_matrix& beams, const rvector& powers, double noise,
                          double threshold);

//! The share of a `quiet` beam that is no faint copy of the others, which have these powers over
//! it.
double thermal_share(const sample_matrix& beams, const rvector& powers, const waveform& quiet);

//! What no short filter on the other rows predicts of the last.
Eigen::RowVectorXcf unpredicted_part(const sample_matrix& beams);

} // namespace gr::subspace
