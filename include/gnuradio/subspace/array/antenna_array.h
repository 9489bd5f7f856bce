// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/types.h>

namespace gr::subspace {

enum class length_unit { wavelengths, metres };

//! Where the antennas are: x ahead, y to the left, z up.
//!
//! Azimuth runs clockwise from x and elevation up from the horizon, so a direction is
//! u = (cos el cos az, -cos el sin az, sin el), and element i responds with
//! exp(+j 2 pi p_i.u / wavelength).
class antenna_array
{
public:
    //! `positions` has a row per element and two or three columns. `frequency_hz` is the carrier
    //! to assume when a stream names none; positions in wavelengths hold at that frequency.
    antenna_array(const rmatrix& positions, length_unit unit, double frequency_hz = unknown);

    //! A line with element i at y = -i spacing.
    static antenna_array ula(int elements, double spacing,
                             length_unit unit = length_unit::wavelengths,
                             double frequency_hz = unknown);

    //! A circle with element 0 on +x, numbered clockwise.
    static antenna_array uca(int elements, double radius,
                             length_unit unit = length_unit::wavelengths,
                             double frequency_hz = unknown);

    int size() const { return static_cast<int>(d_positions.rows()); }
    const rmatrix& positions() const { return d_positions; } //!< [elements, 3] in `unit()`
    length_unit unit() const { return d_unit; }
    double frequency_hz() const { return d_frequency_hz; }

    //! [elements, 3] at a carrier, or at the array's own. Throws std::invalid_argument for
    //! positions in metres when neither is known.
    rmatrix positions_in_wavelengths(double carrier_hz = unknown) const;

    cvector steering(double azimuth_deg, double elevation_deg = 0,
                     double carrier_hz = unknown) const;

private:
    rmatrix d_positions;
    length_unit d_unit;
    double d_frequency_hz;
};

constexpr double speed_of_light = 299792458.0;
constexpr double radians_per_degree = pi / 180;

Eigen::Vector3d unit_direction(double azimuth_deg, double elevation_deg);

} // namespace gr::subspace
