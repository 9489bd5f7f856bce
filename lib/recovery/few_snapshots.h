// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "emitter.h"

namespace gr::subspace {

//! Below this many snapshots the eigenvalues show neither a count nor the noise.
constexpr double fewest_snapshots_to_count = 8;

//! Fits plane waves to the snapshots themselves, for as long as each is significant, and makes an
//! emitter of each. `interference` has a column for each trained signature, at its amplitude.
std::vector<resolved_emitter> resolve_snapshots(const cmatrix& covariance, double snapshots,
                                                matrix_in interference, manifold& array);

} // namespace gr::subspace
