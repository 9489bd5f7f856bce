// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "path_search.h"

namespace gr::subspace {

//! What a result shows of the directions around its sources.
class angular_view
{
public:
    //! Lists the directions that the array cannot tell from the source's. One that is no exact
    //! alias, such as the far end of a line, widens the error if the data leave it open.
    //! Of exact aliases, the one nearest broadside becomes the bearing, since antennas face that
    //! way.
    void add_ambiguities(const bearing& found, manifold& array, source& described);

    //! Capon's spectrum of all `signatures` over that of the first `hidden`, along one elevation.
    //! They are in units of the noise.
    void draw_spectrum(matrix_in signatures, int hidden, const manifold& array,
                       double elevation_deg, std::array<float, spectrum_points>& spectrum_db);

    //! Off the horizon a spectrum may be drawn at an earlier, nearly equal elevation. This ends
    //! that.
    void forget() { d_elevation_deg = d_elevation_deg == 0 ? 0 : unknown; }

private:
    path_fit d_fit;
    std::vector<unit_vector> d_peaks;
    atoms d_alias;
    cmatrix d_steering, d_basis;
    steering_table d_ring;
    double d_elevation_deg = unknown;
    Eigen::ArrayXf d_score, d_hidden, d_listed;
};

} // namespace gr::subspace
