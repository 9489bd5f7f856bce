// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "track.h"

//! \file
//! What a track amounts to, in the units of the plane.

namespace gr::subspace::tiles {

struct occupied_band {
    double middle; //!< in bins, where bin b is centred on b
    double width;  //!< that holds 99 % of the power
    double snr;    //!< of one antenna within that width
};

occupied_band band_of(const track& known, const grid& plane);

//! 1 - cos^2 between two signatures, outside the directions in which either is unknown.
double distance_between(cvector a, cvector b, const cmatrix& a_hidden, const cmatrix& b_hidden);

//! The one signature that lies in the subspaces of all of a track's tiles.
struct common_signature {
    explicit common_signature(const track& known);

    cvector vector; //!< whitened, of length 1
    //! Directions along which other signals have hidden it, each as long as the error there may be.
    cmatrix hidden;
    double snapshots;
    double error; //!< the variance in the other directions, as a share of its power
};

} // namespace gr::subspace::tiles
