// SPDX-License-Identifier: GPL-3.0-or-later
#include "sky_noise.h"

#include "common/dense.h"
#include "common/hermitian_eigen.h"

namespace gr::subspace {
namespace {

cmatrix coherence_of(const cmatrix& covariance)
{
    const rvector unit = covariance.diagonal().real().cwiseSqrt().cwiseInverse();
    return unit.asDiagonal() * covariance * unit.asDiagonal();
}

//! Whitened by its real part, an emitter in real noise has the eigenvalues 1 + m, 1 - m and ones.
//! Taking 2 m off the first leaves a real matrix, which is the noise if the emitter is strong.
std::optional<cmatrix> without_one_emitter(const cmatrix& covariance, double snapshots)
{
    const auto n = static_cast<double>(covariance.rows());
    cmatrix root = covariance.real().cast<cdouble>();
    if (snapshots < 256 * n || !cholesky(root))
        return std::nullopt;
    const cmatrix whitener = inverse_root(root);
    const hermitian_eigen eigen(product(whitener.adjoint(), product(covariance, whitener)));
    if (eigen.values()(1) > 1 + 3 * std::sqrt(n / snapshots))
        return std::nullopt;
    const cmatrix response = product(root, eigen.vectors().col(0));
    return covariance - 2 * (eigen.values()(0) - 1) * product(response, response, operand::adjoint);
}

} // namespace

std::optional<cmatrix> sky_noise(const cmatrix& covariance, double snapshots)
{
    constexpr double phase_variance = 0.02; // between calibrated channels: 8 degrees
    constexpr double deepest_sidelobe = -0.26;
    constexpr double least_factor = 1.3; // over the weakest eigenvalue
    constexpr double widest_gap = 40;
    const Eigen::Index n = covariance.rows();
    const cmatrix whole = coherence_of(covariance);
    const bool is_real = whole.imag().squaredNorm() <
                         phase_variance * (whole.real().squaredNorm() - static_cast<double>(n)) +
                             static_cast<double>(n * (n - 1)) / snapshots;
    const std::optional<cmatrix> noise =
        is_real ? covariance : without_one_emitter(covariance, snapshots);
    if (!noise)
        return std::nullopt;

    const cmatrix coherence = coherence_of(noise->real().cast<cdouble>());
    const rvector values = hermitian_eigen(coherence).values();
    const double share = 1 - values(n - 1); // about b
    const double by_chance = 2 / std::sqrt(snapshots);
    const auto neighbours = coherence.diagonal(1).real().array();
    if (values(2) > least_factor * values(n - 1) &&
        coherence.real().minCoeff() > deepest_sidelobe - by_chance &&
        2 * (neighbours > 0.1 * share + by_chance).count() > n &&
        (values.head(n - 1).array() < widest_gap * values.tail(n - 1).array()).all())
        return noise->real().cast<cdouble>();
    return std::nullopt;
}

} // namespace gr::subspace
