// SPDX-License-Identifier: GPL-3.0-or-later
#include "angular_view.h"

#include <volk/volk.h>

namespace gr::subspace {

void angular_view::add_ambiguities(const resolved_emitter& emitter, manifold& array,
                                   source& described)
{
    constexpr double alias_misfit = 0.01;
    const unit_vector& bearing = emitter.paths[0];
    const auto add = [&](const std::optional<unit_vector>& unit) {
        if (unit && described.ambiguity_count < max_ambiguities &&
            angle_between(*unit, bearing) > 1e-4)
            described.ambiguities[described.ambiguity_count++] = direction_of(*unit);
    };
    add(array.mirror_image(bearing));

    d_steering.resize(array.size(), 1);
    array.response().steer(bearing, d_steering.data());
    d_steering /= array.elements();
    array.grid().energy(d_steering, d_score);
    array.pick_peaks(d_score, 0.8F, max_ambiguities + 1, d_peaks);
    if (d_peaks.size() < 2)
        return;

    // The share of the signature that an error of two standard deviations would change.
    const double slope = array.sharpness() * std::max(array.clearance(bearing), emitter.error_rad);
    const double doubt = std::pow(2 * emitter.error_rad * slope, 2);
    d_fit.pose(array, d_steering, d_steering.leftCols(0), 0);
    for (const unit_vector& peak : d_peaks) {
        d_alias.assign(1, peak);
        d_fit.place(d_alias, 0);
        d_fit.refine();
        const unit_vector& alias = d_fit.paths()[0];
        const double misfit = d_fit.residual() / d_fit.energy();
        const double apart = angle_between(alias, bearing);
        if (misfit > std::max(alias_misfit, std::min(doubt, 0.1)) ||
            apart * array.sharpness() < 0.8)
            continue;
        add(alias);
        add(array.mirror_image(alias));
        if (misfit < doubt && array.clearance(alias) < 0.1 && array.clearance(bearing) < 0.5)
            described.error_deg = std::max(described.error_deg, apart / radians_per_degree / 1.9);
    }
}

void angular_view::widen_error(const resolved_emitter& emitter, manifold& array, source& described)
{
    if (emitter.clean || emitter.misfit < 0.3)
        return;
    d_steering = emitter.signature / array.elements();
    array.grid().energy(d_steering, d_score);
    const auto freedom = static_cast<float>(array.elements() - 1.5);
    const float best = d_score.maxCoeff();
    // Mismatch alone leaves side lobes, which are no rivals.
    d_score = (d_score > best / 2).select((-freedom * ((1 - d_score) / (1 - best)).log()).exp(), 0);
    const double reach = std::max(2 * described.error_deg * radians_per_degree, 0.01);
    described.error_deg =
        array.radius_holding(d_score, 0.9, emitter.paths[0], reach) / 2 / radians_per_degree;
}

void angular_view::draw_spectrum(const std::vector<resolved_emitter>& emitters,
                                 const manifold& array, double elevation_deg,
                                 std::array<float, spectrum_points>& spectrum_db)
{
    if (!(std::abs(elevation_deg - d_elevation_deg) * radians_per_degree * array.sharpness() <
          0.1)) {
        static const unit_vectors horizon = [] {
            unit_vectors units;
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
    const auto count = static_cast<int>(emitters.size());
    d_basis.setZero(n + count, count);
    int column = 0;
    for (const bool listed : { false, true }) {
        const int first = column;
        for (const resolved_emitter& emitter : emitters)
            if (emitter.listed == listed) {
                d_basis.col(column).head(n) = emitter.signature * std::sqrt(emitter.power);
                d_basis(n + column, column) = 1;
                orthonormalise(d_basis, column++);
            }
        d_ring.energy(d_basis.block(0, first, n, column - first), listed ? d_listed : d_hidden);
    }
    const auto elements = static_cast<float>(array.elements());
    const float least = 1e-6F * elements;
    const auto without = elements - d_hidden.head<spectrum_points>();
    auto spectrum = Eigen::Array<float, spectrum_points, 1>::Map(spectrum_db.data());
    spectrum = without.max(least) / (without - d_listed.head<spectrum_points>()).max(least);
    volk_32f_log2_32f(spectrum.data(), spectrum.data(), spectrum_points);
    spectrum *= static_cast<float>(10 * std::log10(2.0));
}

} // namespace gr::subspace
