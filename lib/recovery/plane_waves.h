// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "emitter.h"

//! \file
//! For data whose eigenvectors stand for no emitters. Plane waves are fitted to the data
//! themselves, and each is an emitter, since nothing shows which of them share a waveform.

namespace gr::subspace {

//! Below this many snapshots the eigenvalues show neither a count nor the noise.
constexpr double fewest_snapshots_to_count = 8;

//! For fewer than that. `interference` has a column for each trained signature, at its amplitude.
std::vector<resolved_emitter> resolve_snapshots(const cmatrix& covariance, double snapshots,
                                                matrix_in interference, manifold& array);

//! For sources far under noise that is not quite white. Takes the waves that stand out from what
//! the rest of the covariance would give in any direction.
std::vector<resolved_emitter> resolve_faint_waves(const cmatrix& covariance, double snapshots,
                                                  manifold& array);

} // namespace gr::subspace
