// SPDX-License-Identifier: GPL-3.0-or-later
#include "common/require.h"

#include <gnuradio/subspace/array/antenna_array.h>

#include <cmath>

namespace gr::subspace {

antenna_array::antenna_array(const rmatrix& positions, length_unit unit, double frequency_hz)
    : d_unit(unit), d_frequency_hz(frequency_hz)
{
    require_range("elements", positions.rows(), 2, max_channels);
    require_range("coordinates per position", positions.cols(), 2, 3);
    if (!positions.allFinite())
        refuse("positions hold NaN or infinity, but must be finite");
    if ((positions.rowwise() - positions.row(0)).isZero(0))
        refuse("positions are all the same point, but at least two must differ");
    if (!std::isnan(frequency_hz))
        require_positive("frequency", frequency_hz);
    d_positions = rmatrix::Zero(positions.rows(), 3);
    d_positions.leftCols(positions.cols()) = positions;
}

antenna_array antenna_array::ula(int elements, double spacing, length_unit unit,
                                 double frequency_hz)
{
    require_range("elements", elements, 2, max_channels);
    require_positive("spacing", spacing);
    rmatrix positions = rmatrix::Zero(elements, 3);
    for (int i = 0; i < elements; ++i)
        positions(i, 1) = -i * spacing;
    return { positions, unit, frequency_hz };
}

antenna_array antenna_array::uca(int elements, double radius, length_unit unit, double frequency_hz)
{
    require_range("elements", elements, 2, max_channels);
    require_positive("radius", radius);
    rmatrix positions(elements, 3);
    for (int i = 0; i < elements; ++i)
        positions.row(i) = radius * unit_direction(360.0 * i / elements, 0);
    return { positions, unit, frequency_hz };
}

antenna_array antenna_array::with_errors(const response_errors& errors) const
{
    if (errors.coupling.rows() != size() || errors.coupling.cols() != size() ||
        errors.patterns.cols() != errors.pilots.cols() ||
        (errors.patterns.size() > 0 && errors.patterns.rows() != size()))
        refuse("the response's errors are not those of an array of ", size(), " antennas");
    antenna_array copy = *this;
    copy.d_errors = std::make_shared<const response_errors>(errors);
    return copy;
}

antenna_array antenna_array::unplaced(int elements)
{
    antenna_array array;
    array.d_positions = rmatrix::Zero(require_range("elements", elements, 2, max_channels), 3);
    return array;
}

antenna_array antenna_array::at(double frequency_hz) const
{
    antenna_array array = *this;
    array.d_frequency_hz = require_positive("frequency", frequency_hz);
    return array;
}

rmatrix antenna_array::positions_in_wavelengths(double carrier_hz) const
{
    const double carrier = carrier_hz > 0 ? carrier_hz : d_frequency_hz;
    if (d_unit == length_unit::wavelengths)
        return d_positions * (std::isnan(d_frequency_hz) ? 1 : carrier / d_frequency_hz);
    if (std::isnan(carrier))
        refuse("the array is given in metres, so it needs a frequency, and none is known");
    return d_positions * (carrier / speed_of_light);
}

double antenna_array::crossing_samples(double sample_rate, double carrier_hz) const
{
    const double speed = d_unit == length_unit::metres ? speed_of_light
                         : d_frequency_hz > 0          ? d_frequency_hz
                                                       : carrier_hz;
    double longest = 0;
    for (const auto& position : d_positions.rowwise())
        longest = std::max(longest, (d_positions.rowwise() - position).rowwise().norm().maxCoeff());
    return speed > 0 && sample_rate > 0 ? longest / speed * sample_rate : 0;
}

cvector antenna_array::steering(double azimuth_deg, double elevation_deg, double carrier_hz) const
{
    const rvector cycles =
        positions_in_wavelengths(carrier_hz) * unit_direction(azimuth_deg, elevation_deg);
    cvector response = cycles.unaryExpr([](double c) { return std::polar(1.0, 2 * pi * c); });
    if (cvector no_slope = cvector::Zero(size()); d_errors)
        d_errors->apply(unit_direction(azimuth_deg, elevation_deg), response,
                        Eigen::Vector3d::Zero(), no_slope);
    return response;
}

Eigen::Vector3d unit_direction(double azimuth_deg, double elevation_deg)
{
    const double azimuth = azimuth_deg * radians_per_degree;
    const double elevation = elevation_deg * radians_per_degree;
    return { std::cos(elevation) * std::cos(azimuth), -std::cos(elevation) * std::sin(azimuth),
             std::sin(elevation) };
}

} // namespace gr::subspace
