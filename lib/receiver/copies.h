// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "excerpt.h"

namespace gr::subspace {

constexpr double unpredictable_share = 0.12; //!< of a ghost, on real receivers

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

//! What no short filter on the other rows predicts of the last.
Eigen::RowVectorXcf unpredicted_part(const sample_matrix& beams);

} // namespace gr::subspace
