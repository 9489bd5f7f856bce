// SPDX-License-Identifier: GPL-3.0-or-later
#include "sky_noise.h"

#include <algorithm>

namespace gr::subspace {

bool looks_like_sky(const cmatrix& covariance, double snapshots, const noise_balance& fit)
{
    constexpr double phase_variance = 0.02; // between calibrated channels: 8 degrees
    constexpr double deepest_sidelobe = -0.26;
    constexpr double widest_gap = 40;
    const Eigen::Index n = covariance.rows();
    if (fit.factors < 3)
        return false;
    const rvector unit = covariance.diagonal().real().cwiseSqrt().cwiseInverse();
    const cmatrix coherence = unit.asDiagonal() * covariance * unit.asDiagonal();
    const auto pairs = static_cast<double>(n * (n - 1));
    const double real_part = coherence.real().squaredNorm() - static_cast<double>(n);
    if (coherence.imag().squaredNorm() > phase_variance * real_part + pairs / snapshots)
        return false;

    const double share = 1 - fit.values(n - 1) / fit.values.mean(); // about b
    const double by_chance = 2 / std::sqrt(snapshots);
    const auto neighbours = coherence.diagonal(1).real().array();
    return coherence.real().minCoeff() > deepest_sidelobe * share - by_chance &&
           2 * (neighbours > 0.1 * share + by_chance).count() > n &&
           (fit.values.head(n - 1).array() < widest_gap * fit.values.tail(n - 1).array()).all();
}

} // namespace gr::subspace
