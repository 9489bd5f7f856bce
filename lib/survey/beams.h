// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "air.h"

//! \file
//! Measurements of a box, with the other known signals nulled.

namespace gr::subspace::tiles {

//! The weights w = Z^H Z v of length 1, which pass noise as it is and null the others.
struct beam {
    void steer(const lane_vector& signature, const null_set& nulls);

    lane_vector weights;
    lanes gain;   //!< |w^H v|^2
    lanes passed; //!< |Z^H Z v|^2 / |Z v|^2: what Z leaves of the beam's power
};

viewpoint view_of(const track& self, int group);

//! Sums over a group's rows. e is the beam's power over the noise.
struct beam_measure {
    lanes excess = lanes::Zero();   //!< of e
    lanes weighted = lanes::Zero(); //!< of gain e
    lanes weight = lanes::Zero();   //!< of gain^2: the signal's power is weighted / weight
    lanes gain = lanes::Zero();
    lanes peak = lanes::Zero();
    lanes off_beam = lanes::Zero(); //!< of the power that is neither noise, nulled nor in the beam
    lanes leakage = lanes::Zero();
    //! `excess` times the error of the signature, in the dimensions that are not nulled.
    lane_vector correction;
};

beam_measure measure(air& heard, int group, const box& area, const lane_vector& signature,
                     const viewpoint& view, bool with_off_beam);

//! The mean of r r^H over what the nulls leave of a box, with unit noise put back in their place.
cmatrix residual_covariance(air& heard, const box& area, const viewpoint& view = {});

//! The mean power of a box's cells over the noise, with nothing nulled.
double excess_power(const air& heard, const box& area);

//! A track's beam in each cell of a box, as [bins, rows], with unit noise. The bins are in its
//! reach.
sample_matrix beam_cells(air& heard, const track& self, const box& area);

//! The same along a fixed signature, with no nulls.
sample_matrix beam_cells(const air& heard, const cvector& signature, const box& area);

//! The share of the power of two tracks' signatures that sets them apart where they are nearest,
//! in the dimensions that other signals leave to see.
double signature_distance(air& heard, const track& a, const track& b);

} // namespace gr::subspace::tiles
