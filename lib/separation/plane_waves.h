// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "emitter.h"

//! \file
//! For data whose eigenvectors stand for no emitters. CoNo-SBL takes the data themselves as its
//! measurements, and each path is an emitter, since nothing shows which share a waveform.

namespace gr::subspace {

//! For too few snapshots to show a count or the noise. `interference` has a column for each trained
//! signature, at its amplitude.
std::vector<resolved_emitter> resolve_snapshots(const cmatrix& covariance, double snapshots,
                                                matrix_in interference, manifold& array);

//! The one rule by which directions overrule Order Fit. If all that it counted is faint and fits no
//! paths, it may be uneven noise with fainter emitters in it, as on a radio telescope. Then the
//! waves that stand out from what the covariance gives in other directions take its place.
//! Returns whether they did.
bool promote_faint_waves(const noise_model& model, manifold& array,
                         std::vector<resolved_emitter>& emitters);

} // namespace gr::subspace
