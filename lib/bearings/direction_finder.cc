// SPDX-License-Identifier: GPL-3.0-or-later
#include "direction_finder.h"

namespace gr::subspace {

calibration_evidence direction_finder::locate(matrix_in signature, matrix_in leaks,
                                              double snapshots, source& described)
{
    const double sampling = sampling_variance(signature.squaredNorm(), snapshots);
    d_fit.pose(d_array, signature, leaks, sampling);
    d_fit.place({}, 0.01 * d_fit.mean_power());
    d_search.run(d_fit, room_for_paths(d_array, d_fit.absorbed()), d_found);
    describe(d_found, described);
    return calibration_evidence(d_found, signature, leaks, d_array, sampling, d_fit.absorbed());
}

void direction_finder::describe(const bearing& found, source& described)
{
    described.path_count = static_cast<std::int32_t>(found.paths.size());
    described.ambiguity_count = 0;
    if (found.paths.empty())
        return;
    for (int k = 0; k < described.path_count; ++k) {
        const direction from = direction_of(found.paths[k].direction);
        const double share = described.path_count == 1 ? 1 - found.misfit : found.shares[k];
        described.paths[k] = { from.azimuth_deg, from.elevation_deg,
                               described.power_db + 10 * std::log10(std::max(share, 1e-20)) };
    }
    described.azimuth_deg = described.paths[0].azimuth_deg;
    described.elevation_deg = described.paths[0].elevation_deg;
    described.error_deg = found.error_rad / radians_per_degree;
    described.fit = 1 - found.misfit;
    d_view.add_ambiguities(found, d_array, described);
}

} // namespace gr::subspace
