// SPDX-License-Identifier: GPL-3.0-or-later
#include "echo_paths.h"

namespace gr::subspace {

// A prediction from the parent's waveform tells an echo from it only so well, so the parent leaks.
const echo_paths::known_echo& echo_paths::locate(matrix_in echo, matrix_in parent, manifold& array)
{
    constexpr std::size_t most_known = 32;
    constexpr double directional = 1; // nats
    constexpr double leak = 0.3;      // in amplitude, relative to the echo
    for (const known_echo& known : d_known)
        if (likeness(known.response, echo) > 1 - 1e-6)
            return known;
    if (d_known.size() == most_known)
        d_known.erase(d_known.begin());
    d_fit.pose(array, echo, parent * (leak * echo.norm() / parent.norm()),
               strictness * echo.squaredNorm() / array.elements());
    d_search.run(d_fit, 1, d_found);
    d_known.push_back({ echo, d_found.evidence > directional ? std::optional(d_found.direction())
                                                             : std::nullopt });
    return d_known.back();
}

void echo_paths::add(const noise_model& model, manifold& array, recovery_result& result)
{
    for (int k = 0; k < model.heard.echo_count; ++k) {
        const auto echo = model.heard.ghosts.col(k);
        const auto parent = model.heard.echo_parents.col(k);
        source* owner = nullptr;
        double closest = 0.5; // else it is an echo of trained interference, or of a burst
        for (int j = 0; j < result.source_count; ++j)
            if (const double alike = likeness(result.signatures.col(j), parent); alike > closest) {
                closest = alike;
                owner = &result.sources[j];
            }
        if (owner == nullptr || owner->path_count == 0 || owner->path_count == max_paths)
            continue;
        const std::optional<unit_vector>& unit = locate(echo, parent, array).direction;
        const auto is_listed = [&](const path& known) {
            return array.beams_between(*unit, unit_direction(known.azimuth_deg,
                                                             known.elevation_deg)) < same_beam / 2;
        };
        path* const paths = owner->paths.data();
        if (!unit || std::any_of(paths, paths + owner->path_count, is_listed))
            continue;
        const direction from = direction_of(*unit);
        const double power = echo.squaredNorm() / (array.elements() * model.noise_power);
        paths[owner->path_count++] = { from.azimuth_deg, from.elevation_deg,
                                       10 * std::log10(power) };
        std::sort(paths + 1, paths + owner->path_count,
                  [](const path& a, const path& b) { return a.power_db > b.power_db; });
    }
}

} // namespace gr::subspace
