// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "excerpt.h"

namespace gr::subspace {

//! A moving emitter's paths fade, so beam j hears g_j(t) times its strongest beam, with a gain g
//! that changes far more slowly than the modulation. Between two emitters it changes as fast.
//!
//! Returns the directions among the `beams` that hold only such a copy of the strongest few, as
//! columns. The beams are uncorrelated, each has noise of the power `noise`, and a frame is `run`
//! long.
cmatrix find_fading(const sample_matrix& beams, double noise, Eigen::Index run);

} // namespace gr::subspace
