// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cmath>

namespace gr::subspace {

//! From 0 to under 360.
inline double compass_deg(double angle_deg)
{
    const double turned = angle_deg - 360 * std::floor(angle_deg / 360);
    return turned >= 360 ? 0 : turned;
}

//! The shorter way round, from -180 to 180.
inline double turn_deg(double from_deg, double to_deg)
{
    return std::remainder(to_deg - from_deg, 360);
}

} // namespace gr::subspace
