// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "emitter.h"

namespace gr::subspace {

//! What a result shows of the directions around its sources.
class angular_view
{
public:
    //! Lists the directions that the array cannot tell from the source's. One that is no exact
    //! alias, such as the far end of a line, widens the error if the data leave it open.
    void add_ambiguities(const resolved_emitter& emitter, manifold& array, source& described);

    //! Where no plane wave fits well, as in rich multipath, a distant direction may fit nearly as
    //! well as the bearing. This widens the error until twice it takes in nine tenths of the odds.
    void widen_error(const resolved_emitter& emitter, manifold& array, source& described);

    //! Capon's spectrum of the listed emitters over that of the rest, along one elevation.
    void draw_spectrum(const std::vector<resolved_emitter>& emitters, const manifold& array,
                       double elevation_deg, std::array<float, spectrum_points>& spectrum_db);

    //! Call when the manifold has changed.
    void forget() { d_elevation_deg = unknown; }

private:
    path_fit d_fit;
    unit_vectors d_peaks, d_alias;
    cmatrix d_steering, d_basis;
    steering_table d_ring;
    double d_elevation_deg = unknown;
    Eigen::ArrayXf d_score, d_hidden, d_listed;
};

} // namespace gr::subspace
