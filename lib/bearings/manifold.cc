// SPDX-License-Identifier: GPL-3.0-or-later
#include "manifold.h"

#include "common/hermitian_eigen.h"
#include "common/require.h"

namespace gr::subspace {

namespace {

//! An array thinner than this, as root mean square phase, is a line or a plane.
constexpr double flat_phase = 2 * pi * 0.01;
constexpr double max_grid_entries = 1 << 25;

//! Keeps bearings off the ends of a range, where a line's response has no slope.
constexpr double edge_margin_deg = 1e-6;

double offset_from_middle(double azimuth_deg, const std::pair<double, double>& sector)
{
    return std::remainder(azimuth_deg - (sector.first + sector.second) / 2, 360.0);
}

} // namespace

direction direction_of(const unit_vector& unit)
{
    const double azimuth = std::atan2(0.0 - unit.y(), unit.x()) / radians_per_degree;
    return { azimuth <= -180 ? 180 : azimuth,
             std::atan2(unit.z(), unit.head<2>().norm()) / radians_per_degree };
}

double angle_between(const unit_vector& first, const unit_vector& second)
{
    return 2 * std::asin(std::min(1.0, (first - second).norm() / 2));
}

manifold::manifold(const antenna_array& array, double carrier_hz, const rvector& used,
                   const search_region& region)
    : d_response{ 2 * pi * array.positions_in_wavelengths(carrier_hz), used, array.errors() },
      d_region(region), d_elements(used.sum()),
      d_angles(region.elevation.second > region.elevation.first ? 2 : 1)
{
    const Eigen::RowVector3d centre = used.transpose().lazyProduct(d_response.phases) / d_elements;
    d_response.phases.rowwise() -= centre;
    find_shape();
    lay_grid();
}

void manifold::find_shape()
{
    const rmatrix coordinates =
        d_response.used.asDiagonal() * d_response.phases.leftCols(d_angles + 1);
    const hermitian_eigen axes(
        cmatrix((coordinates.transpose().lazyProduct(coordinates) / d_elements).cast<cdouble>()));
    const rvector extent = axes.values().cwiseMax(0).cwiseSqrt();
    d_sharpness = std::max(extent(0), 1e-6);

    const double flat = std::min(flat_phase, 0.02 * extent(0));
    if (d_elements == size() && !(extent(d_angles - 1) > flat))
        refuse(d_angles == 2 ? "elevation is a range, but a line of antennas measures one angle "
                               "only: give one elevation, or none"
                             : "the antennas stand above each other, so they cannot measure "
                               "azimuth");
    if (extent(d_angles) > flat)
        return;

    // The eigenvector is real up to a phase. Its sign makes ahead, right or above the near side.
    const cvector normal = axes.vectors().col(d_angles);
    Eigen::Index largest = 0;
    normal.cwiseAbs2().maxCoeff(&largest);
    unit_vector near_side = unit_vector::Zero();
    near_side.head(d_angles + 1) = (normal / normal(largest)).real().normalized();
    const bool backwards = largest == 1 && near_side.x() < 1e-9;
    d_mirror_normal = backwards ? -near_side : near_side;
}

void manifold::lay_grid()
{
    // A peak midway between points loses about 2 % of its power along a ring, 15 % on the sphere.
    const double step_deg = d_angles == 1 ? std::min(2.0, 0.25 / d_sharpness / radians_per_degree)
                                          : std::min(5.0, 0.55 / d_sharpness / radians_per_degree);
    const auto [lowest, highest] = d_region.elevation;
    const double width = d_region.sector.second - d_region.sector.first;
    const double rings = std::max(1.0, std::ceil((highest - lowest) / step_deg));
    if (!(rings * width / step_deg * size() <= max_grid_entries))
        refuse("the array spans about ", std::round(d_sharpness * std::sqrt(3.0) / pi),
               " wavelengths, too many to search this region: check its unit and the frequency, "
               "or narrow sector and elevation");

    for (int ring = 0; ring < rings; ++ring) {
        const double elevation = lowest + (highest - lowest) * (ring + 0.5) / rings;
        const double arc = width * std::cos(elevation * radians_per_degree);
        const int points = 4 * static_cast<int>(std::max(1.0, std::ceil(arc / step_deg / 4)));
        for (int i = 0; i < points; ++i) {
            const unit_vector unit =
                unit_direction(d_region.sector.first + width * (i + 0.5) / points, elevation);
            if (d_mirror_normal && unit.dot(*d_mirror_normal) <= 0 && mirror_image(unit))
                continue;
            d_units.push_back(unit);
            d_extent +=
                radians_per_degree / points *
                (d_angles == 1 ? width : arc * radians_per_degree * (highest - lowest) / rings);
        }
    }
    d_grid.build(d_response, d_units);
}

unit_vector manifold::tangent(const unit_vector& unit, int angle) const
{
    unit_vector clockwise(unit.y(), -unit.x(), 0);
    if (d_angles == 1)
        return clockwise;
    const double level = clockwise.norm();
    clockwise = level > 0 ? unit_vector(clockwise / level) : unit_vector(0, -1, 0);
    return angle == 0 ? clockwise
                      : unit_vector(clockwise.y() * unit.z(), -clockwise.x() * unit.z(), level);
}

unit_vector manifold::moved(const unit_vector& unit, const double* steps) const
{
    unit_vector next = unit;
    for (int angle = 0; angle < d_angles; ++angle)
        next += steps[angle] * tangent(unit, angle);
    if (d_angles == 2)
        next.normalize();
    else
        next.head<2>() *= 1 / std::sqrt(1 + steps[0] * steps[0]);
    next = confined(next);
    return d_mirror_normal && next.dot(*d_mirror_normal) < 0 ? mirror_image(next).value_or(next)
                                                             : next;
}

bool manifold::contains(const unit_vector& unit) const
{
    const double width = d_region.sector.second - d_region.sector.first;
    if (d_angles == 1 && width >= 360)
        return true;
    const direction at = direction_of(unit);
    return std::abs(offset_from_middle(at.azimuth_deg, d_region.sector)) <= width / 2 &&
           (d_angles == 1 || (at.elevation_deg >= d_region.elevation.first &&
                              at.elevation_deg <= d_region.elevation.second));
}

unit_vector manifold::confined(const unit_vector& unit) const
{
    if (contains(unit))
        return unit;
    const auto inside = [](double offset, const std::pair<double, double>& range) {
        const double reach = std::max(0.0, (range.second - range.first) / 2 - edge_margin_deg);
        return (range.first + range.second) / 2 + std::clamp(offset, -reach, reach);
    };
    const direction at = direction_of(unit);
    const double middle_elevation = (d_region.elevation.first + d_region.elevation.second) / 2;
    return unit_direction(
        inside(offset_from_middle(at.azimuth_deg, d_region.sector), d_region.sector),
        inside(at.elevation_deg - middle_elevation, d_region.elevation));
}

std::optional<unit_vector> manifold::mirror_image(const unit_vector& unit) const
{
    if (!d_mirror_normal)
        return std::nullopt;
    const unit_vector image = unit - 2 * unit.dot(*d_mirror_normal) * *d_mirror_normal;
    return contains(image) ? std::optional(image) : std::nullopt;
}

double manifold::clearance(const unit_vector& unit) const
{
    return d_mirror_normal ? std::abs(unit.dot(*d_mirror_normal)) : 1;
}

double manifold::beams_between(const unit_vector& first, const unit_vector& second) const
{
    unit_vector apart = first - second;
    if (d_mirror_normal)
        apart -= apart.dot(*d_mirror_normal) * *d_mirror_normal;
    return apart.norm() * d_sharpness;
}

void manifold::pick_peaks(Eigen::ArrayXf& score, float least, std::size_t most,
                          std::vector<unit_vector>& peaks) const
{
    const auto count = static_cast<Eigen::Index>(d_units.size());
    peaks.clear();
    while (peaks.size() < most) {
        const float best = score.head(count).maxCoeff(); // vectorised only without its index
        if (!(best >= least && best > 0))
            return;
        peaks.push_back(d_units[std::find(score.begin(), score.end(), best) - score.begin()]);
        for (Eigen::Index g = 0; g < count; ++g)
            if (score(g) >= least && beams_between(d_units[g], peaks.back()) < same_beam)
                score(g) = 0;
    }
}

} // namespace gr::subspace
