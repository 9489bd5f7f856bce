// SPDX-License-Identifier: GPL-3.0-or-later
#include "independent_waveforms.h"

#include "common/dense.h"
#include "common/hermitian_eigen.h"
#include "common/joint_diagonaliser.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace gr::subspace {
namespace {

// A copy leaves a correlation of 0.3 or more, and chance about 0.03.
constexpr double related_above = 0.12;

cmatrix lagged_signal_covariance(const sample_matrix& beams, const waveform& noise, int lag)
{
    cmatrix covariance = lagged_covariance(beams, lag);
    covariance.diagonal().array() -= lag_product(noise, noise, lag);
    return covariance;
}

int count_unrelated_groups(const matrix_stack& matrices)
{
    std::vector<int> group(matrices.size());
    std::iota(group.begin(), group.end(), 0);
    auto groups = static_cast<int>(group.size());
    for (Eigen::Index p = 0; p < matrices.size(); ++p) {
        for (Eigen::Index q = 0; q < matrices.size(); ++q) {
            const int from = group[p];
            const int to = group[q];
            if (from != to &&
                matrices.entry(p, q).cwiseAbs2().maxCoeff() > related_above * related_above) {
                std::replace(group.begin(), group.end(), from, to);
                --groups;
            }
        }
    }
    return groups;
}

} // namespace

int count_independent_waveforms(const sample_matrix& beams, const waveform& noise)
{
    const hermitian_eigen signal(lagged_signal_covariance(beams, noise, 0));
    const double least = 0.3 * power_of(noise) + 1e-12 * signal.values()(0);
    const cmatrix whitener =
        signal.vectors() * signal.values().cwiseMax(least).cwiseSqrt().cwiseInverse().asDiagonal();

    // The copy of a narrow signal shows only at long lags.
    constexpr std::array lags{ 1, 2, 3, 5, 8, 13, 21, 34, 55 };
    matrix_stack matrices;
    matrices.resize(lags.size(), beams.rows());
    for (Eigen::Index m = 0; m < matrices.count(); ++m)
        matrices.matrix(m) = product(
            whitener.adjoint(), product(lagged_signal_covariance(beams, noise, lags[m]), whitener));
    cmatrix unitary;
    diagonalise_jointly(matrices, unitary, 0.01);
    return count_unrelated_groups(matrices);
}

} // namespace gr::subspace
