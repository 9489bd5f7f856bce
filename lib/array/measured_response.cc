// SPDX-License-Identifier: GPL-3.0-or-later
#include "common/dense.h"
#include "common/hermitian_eigen.h"
#include "common/require.h"

#include <gnuradio/subspace/array/calibration.h>

namespace gr::subspace {
namespace {

// The prior of a real array's errors, as powers relative to a channel's own gain.
constexpr double coupling_power = 1e-2; // neighbours couple at about -20 dB
constexpr double pattern_power = 3e-3;  // an antenna's pattern ripples by about 0.5 dB
constexpr double pilot_error = 1e-4;    // noise, and echoes at the place of measurement

Eigen::ArrayXd nearness(const Eigen::Matrix3Xd& pilots, const Eigen::Vector3d& unit)
{
    return (response_errors::concentration * (pilots.transpose().lazyProduct(unit).array() - 1))
        .exp();
}

} // namespace

void response_errors::apply(const Eigen::Vector3d& unit, cvector& response,
                            const Eigen::Vector3d& tangent, cvector& slope) const
{
    const Eigen::ArrayXd near = nearness(pilots, unit);
    const Eigen::ArrayXd nearing = concentration * near * (pilots.transpose() * tangent).array();
    const cvector pattern = product(patterns, cvector(near.matrix()));
    slope = product(coupling, slope) + slope.cwiseProduct(pattern) +
            response.cwiseProduct(product(patterns, cvector(nearing.matrix())));
    response = product(coupling, response) + response.cwiseProduct(pattern);
}

// Gaussian-process regression. Under the prior, antenna i's responses y to the pilots have the
// covariance K_i = e_i e_i^H o (1 + pattern_power exp(k (u.u' - 1))) + coupling_power E^T conj(E).
// Each pilot's unknown scale s is that which makes sum_i (y_i o s)^H K_i^-1 (y_i o s) least.
antenna_array antenna_array::with_measured(const rmatrix& directions_deg, const cmatrix& responses,
                                           double carrier_hz) const
{
    const Eigen::Index count = require_range("pilots", directions_deg.rows(), 1, max_pilots);
    require_range("angles for each pilot", directions_deg.cols(), 1, 2);
    if (responses.rows() != size() || responses.cols() != count)
        refuse("the measured responses are ", responses.rows(), " by ", responses.cols(),
               ", but there are ", size(), " antennas and ", count, " pilots");
    const cmatrix measured = responses.colwise().normalized().transpose();
    if (!measured.allFinite() || !directions_deg.allFinite())
        refuse("a pilot's direction or response is not finite, or its response is zero");

    antenna_array array = *this;
    array.d_errors.reset();
    response_errors errors{ cmatrix(size(), size()), Eigen::Matrix3Xd(3, count),
                            cmatrix(size(), count) };
    cmatrix ideal(count, size());
    for (Eigen::Index m = 0; m < count; ++m) {
        const double elevation = directions_deg.cols() > 1 ? directions_deg(m, 1) : 0;
        errors.pilots.col(m) = unit_direction(directions_deg(m, 0), elevation);
        ideal.row(m) = array.steering(directions_deg(m, 0), elevation, carrier_hz);
    }
    cmatrix own(count, count);
    for (Eigen::Index m = 0; m < count; ++m)
        own.col(m) = 1 + pattern_power * nearness(errors.pilots, errors.pilots.col(m));
    const cmatrix shared = coupling_power * product(ideal, ideal, operand::adjoint) +
                           pilot_error * cmatrix::Identity(count, count);
    const auto precision = [&](int i) {
        cmatrix factor =
            shared + own.cwiseProduct(product(ideal.col(i), ideal.col(i), operand::adjoint));
        cholesky(factor);
        const cmatrix root = inverse_root(factor);
        return product(root, root, operand::adjoint);
    };

    cmatrix cost = cmatrix::Zero(count, count);
    for (int i = 0; i < size(); ++i)
        cost +=
            measured.col(i).conjugate().asDiagonal() * precision(i) * measured.col(i).asDiagonal();
    const cvector scales = hermitian_eigen(cost).vectors().col(count - 1) *
                           std::sqrt(static_cast<double>(count * size()));
    for (int i = 0; i < size(); ++i) {
        const cvector dual = product(precision(i), cvector(measured.col(i).cwiseProduct(scales)));
        const cvector sums = ideal.adjoint().lazyProduct(dual);
        errors.coupling.row(i) = coupling_power * sums;
        errors.coupling(i, i) += sums(i);
        errors.patterns.row(i) = pattern_power * dual.cwiseProduct(ideal.col(i).conjugate());
    }
    array.d_errors = std::make_shared<const response_errors>(std::move(errors));
    return array;
}

antenna_array calibration::applied_to(const antenna_array& array) const
{
    check(array.size());
    return pilot_responses.size() == 0 || !array.placed()
               ? array
               : array.with_measured(pilot_directions_deg, pilot_responses, frequency_hz);
}

} // namespace gr::subspace
