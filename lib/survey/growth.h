// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "following.h"

namespace gr::subspace::tiles {

//! Whether a covariance from so many snapshots has a dimension over unit noise. `quantile` is on
//! the scale of Tracy and Widom, and `tolerance` is the noise model's.
bool has_dimension(const cmatrix& covariance, double snapshots, double quantile, double tolerance);

struct grown_track {
    std::unique_ptr<track> found; //!< null if the tile holds no signal
    box looked_at;
};

//! Takes the strongest signature that the known signals leave in a tile, and adds the neighbouring
//! tiles that agree with it, along frequency and time in turn.
grown_track grow(air& heard, const box& tile);

} // namespace gr::subspace::tiles
