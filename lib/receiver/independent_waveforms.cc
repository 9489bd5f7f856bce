// SPDX-License-Identifier: GPL-3.0-or-later
#include "independent_waveforms.h"

#include "common/dense.h"
#include "common/hermitian_eigen.h"
#include "common/joint_diagonaliser.h"

#include <algorithm>
#include <numeric>

namespace gr::subspace {
namespace {

// A faint close copy leaves a correlation of 0.2 or more, and an echo at its own delay nearly 0.5.
// Chance, and one emitter's ghost in another's dimension, seldom reach half as much.
constexpr double copy_above = 0.15;
constexpr double echo_above = 0.25;

cmatrix lagged_signal_covariance(const sample_matrix& beams, const waveform& noise, int lag)
{
    cmatrix covariance = lagged_covariance(beams, lag);
    covariance.diagonal().array() -= lag_product(noise, noise, lag);
    return covariance / (1 - lag / static_cast<double>(beams.cols()));
}

int count_unrelated_groups(const matrix_stack& matrices, double related_above)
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

int count_unrelated(const sample_matrix& beams, const waveform& noise, std::vector<int> lags,
                    double related_above)
{
    const hermitian_eigen signal(lagged_signal_covariance(beams, noise, 0));
    const double least = 0.3 * power_of(noise) + 1e-12 * signal.values()(0);
    const cmatrix whitener =
        signal.vectors() * signal.values().cwiseMax(least).cwiseSqrt().cwiseInverse().asDiagonal();

    // The copy of a wide signal shows only at its own delay, and a narrow one's only at long lags.
    for (const int lag : { 1, 2, 3, 4, 5, 6, 8, 13, 21, 34, 55, 89, 144 })
        if (lag == 1 || 4 * lag <= beams.cols())
            lags.push_back(lag);
    matrix_stack matrices;
    matrices.resize(static_cast<Eigen::Index>(lags.size()), beams.rows());
    for (Eigen::Index m = 0; m < matrices.count(); ++m)
        matrices.matrix(m) = product(
            whitener.adjoint(), product(lagged_signal_covariance(beams, noise, lags[m]), whitener));
    cmatrix unitary;
    diagonalise_jointly(matrices, unitary, 0.01);
    return count_unrelated_groups(matrices, related_above);
}

} // namespace

int count_independent_waveforms(const sample_matrix& beams, const waveform& noise)
{
    return count_unrelated(beams, noise, {}, copy_above);
}

bool holds_an_echo(const sample_matrix& pair, int lag)
{
    return count_unrelated(pair, Eigen::RowVectorXcf::Zero(1), { lag - 1, lag, lag + 1 },
                           echo_above) == 1;
}

} // namespace gr::subspace
