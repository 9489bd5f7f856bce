// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/types.h>

#include <memory>

namespace gr::subspace {

constexpr int max_pilots = 720;

enum class length_unit { wavelengths, metres };

//! How a real array departs from the ideal response e(u):
//! a(u) = C e(u) + e(u) o sum_m b_m exp(k (u.u_m - 1)), where o multiplies entry by entry.
struct response_errors {
    static constexpr double concentration = 2; //!< k: an antenna's pattern is smooth over 40 deg

    cmatrix coupling;        //!< C, with the channels' gains
    Eigen::Matrix3Xd pilots; //!< u_m
    cmatrix patterns;        //!< b_m, as columns

    //! Replaces e(u) by a(u), and `slope`, the change of e along `tangent`, by that of a.
    void apply(const Eigen::Vector3d& unit, cvector& response, const Eigen::Vector3d& tangent,
               cvector& slope) const;
};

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

    //! Antennas at unknown places. They give counts, signatures and waveforms, but no bearings.
    static antenna_array unplaced(int elements);

    //! A copy whose response follows measurements: column m of `responses` is what the channels
    //! received, at any scale and after any calibration, from the pilot in row m of
    //! `directions_deg` (azimuth, and perhaps elevation), at `carrier_hz` or the array's own.
    antenna_array with_measured(const rmatrix& directions_deg, const cmatrix& responses,
                                double carrier_hz = unknown) const;

    //! A copy that takes this carrier as its own.
    antenna_array at(double frequency_hz) const;
    antenna_array with_errors(const response_errors& errors) const;

    bool placed() const { return !d_positions.isZero(0); }
    const std::shared_ptr<const response_errors>& errors() const { return d_errors; } //!< or null
    int size() const { return static_cast<int>(d_positions.rows()); }
    const rmatrix& positions() const { return d_positions; } //!< [elements, 3] in `unit()`
    length_unit unit() const { return d_unit; }
    double frequency_hz() const { return d_frequency_hz; }

    //! [elements, 3] at a carrier, or at the array's own. Throws std::invalid_argument for
    //! positions in metres when neither is known.
    rmatrix positions_in_wavelengths(double carrier_hz = unknown) const;

    //! The most samples that a wave takes to cross the array. 0 if rate or carrier is unknown.
    double crossing_samples(double sample_rate, double carrier_hz = unknown) const;

    cvector steering(double azimuth_deg, double elevation_deg = 0,
                     double carrier_hz = unknown) const;

private:
    antenna_array() = default;

    std::shared_ptr<const response_errors> d_errors;
    rmatrix d_positions;
    length_unit d_unit = length_unit::wavelengths;
    double d_frequency_hz = unknown;
};

constexpr double speed_of_light = 299792458.0;
constexpr double radians_per_degree = pi / 180;

Eigen::Vector3d unit_direction(double azimuth_deg, double elevation_deg);

} // namespace gr::subspace
