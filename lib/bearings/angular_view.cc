// SPDX-License-Identifier: GPL-3.0-or-later
#include "angular_view.h"

#include <volk/volk.h>

namespace gr::subspace {

void angular_view::add_ambiguities(const bearing& found, manifold& array, source& described)
{
    constexpr double alias_misfit = 0.01;
    constexpr double exact_misfit = 1e-6;
    const unit_vector& towards = found.direction();
    const auto add = [&](const std::optional<unit_vector>& unit) {
        const auto is_it = [&](const direction& known) {
            return angle_between(*unit, unit_direction(known.azimuth_deg, known.elevation_deg)) <
                   found.error_rad / 2;
        };
        if (unit && described.ambiguity_count < max_ambiguities &&
            angle_between(*unit, towards) > 1e-4 &&
            std::none_of(described.ambiguities.begin(),
                         described.ambiguities.begin() + described.ambiguity_count, is_it))
            described.ambiguities[described.ambiguity_count++] = direction_of(*unit);
    };
    add(array.mirror_image(towards));
    for (const unit_vector& rival : found.rivals)
        add(rival);

    d_steering.resize(array.size(), 1);
    array.response().steer(towards, d_steering.data());
    d_steering /= array.elements();
    array.grid().energy(d_steering, d_score);
    array.pick_peaks(d_score, 0.8F, max_ambiguities + 1, d_peaks);
    if (d_peaks.size() < 2)
        return;

    // The share of the signature that an error of two standard deviations would change.
    const double slope = array.sharpness() * std::max(array.clearance(towards), found.error_rad);
    const double doubt = std::pow(2 * found.error_rad * slope, 2);
    d_fit.pose(array, d_steering, d_steering.leftCols(0), 0);
    unit_vector chosen = towards;
    for (const unit_vector& peak : d_peaks) {
        if (array.beams_between(peak, towards) < same_beam)
            continue;
        d_alias.assign(1, { peak, d_fit.mean_power() });
        d_fit.place(d_alias, 0);
        d_fit.refine();
        const unit_vector& alias = d_fit.paths()[0].direction;
        const double misfit = d_fit.left().residual / d_fit.energy();
        const double apart = angle_between(alias, towards);
        if (misfit > std::max(alias_misfit, std::min(doubt, 0.1)) ||
            apart * array.sharpness() < same_beam)
            continue;
        const int place = described.ambiguity_count;
        add(alias);
        if (misfit < exact_misfit && described.ambiguity_count > place &&
            array.clearance(alias) > array.clearance(chosen)) {
            described.ambiguities[place] = direction_of(chosen);
            described.error_deg *=
                std::max(array.clearance(chosen), found.error_rad) / array.clearance(alias);
            const direction from = direction_of(chosen = alias);
            described.paths[0].azimuth_deg = described.azimuth_deg = from.azimuth_deg;
            described.paths[0].elevation_deg = described.elevation_deg = from.elevation_deg;
        }
        add(array.mirror_image(alias));
        if (misfit < doubt && array.clearance(alias) < 0.1 && array.clearance(towards) < 0.5)
            described.error_deg = std::max(described.error_deg, apart / radians_per_degree / 1.9);
    }
}

void angular_view::draw_spectrum(matrix_in signatures, int hidden, const manifold& array,
                                 double elevation_deg,
                                 std::array<float, spectrum_points>& spectrum_db)
{
    if (!(std::abs(elevation_deg - d_elevation_deg) * radians_per_degree * array.sharpness() <
          0.1)) {
        static const std::vector<unit_vector> horizon = [] {
            std::vector<unit_vector> units;
            units.reserve(spectrum_points);
            for (int i = 0; i < spectrum_points; ++i)
                units.push_back(unit_direction(360.0 * i / spectrum_points, 0));
            return units;
        }();
        const unit_vector ahead = unit_direction(0, elevation_deg);
        d_peaks = horizon;
        for (unit_vector& unit : d_peaks)
            unit = ahead.x() * unit + unit_vector(0, 0, ahead.z());
        d_ring.build(array.response(), d_peaks);
        d_elevation_deg = elevation_deg;
    }

    // With R = I + H H^H, a^H R^-1 a is |a|^2 less its energy along the top of [H; I] made
    // orthonormal.
    const int n = array.size();
    const auto count = static_cast<int>(signatures.cols());
    d_basis.resize(n + count, count);
    d_basis << signatures, cmatrix::Identity(count, count);
    orthonormalise(d_basis);
    d_ring.energy(d_basis.topLeftCorner(n, hidden), d_hidden);
    d_ring.energy(d_basis.topRightCorner(n, count - hidden), d_listed);
    const auto elements = static_cast<float>(array.elements());
    const float least = 1e-6F * elements;
    const auto without = elements - d_hidden.head<spectrum_points>();
    auto spectrum = Eigen::Array<float, spectrum_points, 1>::Map(spectrum_db.data());
    spectrum = without.max(least) / (without - d_listed.head<spectrum_points>()).max(least);
    volk_32f_log2_32f(spectrum.data(), spectrum.data(), spectrum_points);
    spectrum *= static_cast<float>(10 * std::log10(2.0));
}

} // namespace gr::subspace
