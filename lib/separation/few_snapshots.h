// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "emitter.h"

namespace gr::subspace {

//! For too few snapshots to show a count, the noise, or which paths share a waveform. The snapshots
//! themselves are CoNo-SBL's measurements, and each path is an emitter. `interference` has a column
//! for each trained signature, at its amplitude.
std::vector<resolved_emitter> resolve_snapshots(const cmatrix& covariance, double snapshots,
                                                matrix_in interference, manifold& array);

} // namespace gr::subspace
