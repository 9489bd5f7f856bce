// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "rays.h"

#include <optional>

namespace gr::subspace {

//! A ray on a flat map, in metres east and north and in radians clockwise from north.
struct flat_ray {
    const ray* source = nullptr;
    Eigen::Vector2d from;
    std::vector<double> angles;
    double variance = 0;
    bool taken = false; //!< by another place
};

//! A place that some rays agree on.
struct crossing {
    Eigen::Vector2d point;
    Eigen::Matrix2d covariance;
    std::vector<const flat_ray*> rays;
    double range_m = 0;           //!< their mean
    double further_error_deg = 0; //!< by which they miss, beyond their own
    double evidence = 0; //!< the log of its Bayes factor against bearings that are all wild
    double score = 0;    //!< that, less what its rays' times speak against it
    bool is_majority =
        false; //!< most of the spots that heard anything then agree, and by no strays
};

struct crossing_search {
    std::vector<crossing> found; //!< best first
    bool any_at_one_time = false;
};

//! Tries where pairs of rays meet, and climbs from the best of those to the likeliest places.
crossing_search find_crossings(const std::vector<flat_ray>& rays, const locator_settings& settings,
                               double most_further_error_deg = 180);

} // namespace gr::subspace
