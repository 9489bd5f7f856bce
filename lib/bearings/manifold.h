// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "steering_table.h"

#include <gnuradio/subspace/array/antenna_array.h>
#include <gnuradio/subspace/recovery/items.h>
#include <gnuradio/subspace/recovery/settings.h>

#include <optional>

namespace gr::subspace {

using unit_vector = Eigen::Vector3d;

//! Directions fewer `beams_between` than this are one peak.
constexpr double same_beam = 0.8;

direction direction_of(const unit_vector& unit);
double angle_between(const unit_vector& first, const unit_vector& second); //!< radians

//! The responses of an array at one frequency to the directions of a search region.
class manifold
{
public:
    //! `used` is 1 or 0 for each element. Throws std::invalid_argument if the array cannot measure
    //! the region's angles, or spans too many wavelengths to search it.
    manifold(const antenna_array& array, double carrier_hz, const rvector& used,
             const search_region& region);

    int size() const { return static_cast<int>(d_response.used.size()); }
    double elements() const { return d_elements; } //!< those in use
    int angles() const { return d_angles; }        //!< searched for each path: 1 or 2
    const array_response& response() const { return d_response; }

    //! The root mean square change of phase over the elements, per radian, at its largest.
    double sharpness() const { return d_sharpness; }

    //! The size of the region, without mirror images, in radians to the power of `angles`.
    double extent() const { return d_extent; }

    //! How far apart two directions look, as the root mean square change of phase. Near endfire
    //! one such beam covers many degrees.
    double beams_between(const unit_vector& first, const unit_vector& second) const;

    //! The change of `unit` per radian of azimuth (angle 0) or elevation (angle 1).
    unit_vector tangent(const unit_vector& unit, int angle) const;

    //! `unit` after steps along its tangents, kept in the region and on the near side of a mirror.
    unit_vector moved(const unit_vector& unit, const double* steps) const;

    //! The direction with the same response behind a line or a plane, if that is in the region.
    std::optional<unit_vector> mirror_image(const unit_vector& unit) const;

    //! The sine of the angle to the array's line or plane, where bearings get coarse; else 1.
    double clearance(const unit_vector& unit) const;

    const std::vector<unit_vector>& units() const { return d_units; } //!< of the grid
    steering_table& grid() { return d_grid; }

    //! The grid's best directions, at most one a beam, that score at least `least`. Spoils `score`.
    void pick_peaks(Eigen::ArrayXf& score, float least, std::size_t most,
                    std::vector<unit_vector>& peaks) const;

private:
    void find_shape();
    void lay_grid();
    bool contains(const unit_vector& unit) const;
    unit_vector confined(const unit_vector& unit) const;

    array_response d_response;
    search_region d_region;
    double d_elements;
    int d_angles;
    double d_sharpness = 0;
    double d_extent = 0;
    std::optional<unit_vector> d_mirror_normal;
    std::vector<unit_vector> d_units;
    steering_table d_grid;
};

} // namespace gr::subspace
