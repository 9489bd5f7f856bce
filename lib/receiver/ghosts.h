// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "excerpt.h"

namespace gr::subspace {

//! Whether beams with these powers, descending, can hold a ghost at all.
bool may_hold_ghosts(const rvector& powers);

//! Finds the directions among the eigenbeams that hold only a stronger emitter's copy: filtered by
//! unequal channels, or mirrored by IQ imbalance.
//!
//! `beams` descend in power, and `noise` is a beam with no emitter. What is left of a direction
//! after prediction is an emitter if it exceeds `threshold` times the noise. Returns orthonormal
//! columns, as mixtures of the beams.
cmatrix find_ghosts(const sample_matrix& beams, const waveform& noise, double threshold);

} // namespace gr::subspace
