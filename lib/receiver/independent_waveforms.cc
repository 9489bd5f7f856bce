// SPDX-License-Identifier: GPL-3.0-or-later
#include "independent_waveforms.h"

#include "common/hermitian_eigen.h"

#include <algorithm>
#include <numeric>

namespace gr::subspace {
namespace {

// A copy leaves a correlation of 0.3 or more, and chance about 0.03.
constexpr double related_above = 0.12;

cmatrix lagged_signal_covariance(const sample_matrix& beams, const waveform& noise, int lag)
{
    cmatrix covariance(beams.rows(), beams.rows());
    for (Eigen::Index j = 0; j < beams.rows(); ++j)
        for (Eigen::Index i = 0; i < beams.rows(); ++i)
            covariance(i, j) = lag_product(beams.row(i), beams.row(j), lag);
    covariance.diagonal().array() -= lag_product(noise, noise, lag);
    return covariance;
}

//! Cardoso and Souloumiac's rotation of rows and columns p and q. Returns the size of its sine.
double rotate_towards_diagonal(std::vector<cmatrix>& matrices, Eigen::Index p, Eigen::Index q,
                               hermitian_eigen& solver)
{
    Eigen::Matrix3cd scatter = Eigen::Matrix3cd::Zero();
    for (const cmatrix& a : matrices) {
        const Eigen::Vector3cd g(a(p, p) - a(q, q), a(p, q) + a(q, p),
                                 cdouble(0, 1) * (a(q, p) - a(p, q)));
        scatter += (g * g.adjoint()).real().cast<cdouble>();
    }
    solver.compute(scatter);
    Eigen::Vector3d axis = solver.vectors().col(0).real().normalized();
    axis *= axis(0) < 0 ? -1 : 1;
    const double cosine = std::sqrt((1 + axis(0)) / 2);
    const cdouble sine = cdouble(axis(1), -axis(2)) / (2 * cosine);

    const auto turn = [&](cdouble& x, cdouble& y, cdouble s) {
        const cdouble turned = cosine * x + s * y;
        y = cosine * y - std::conj(s) * x;
        x = turned;
    };
    for (cmatrix& a : matrices) {
        for (Eigen::Index k = 0; k < a.rows(); ++k)
            turn(a(p, k), a(q, k), std::conj(sine));
        for (Eigen::Index k = 0; k < a.rows(); ++k)
            turn(a(k, p), a(k, q), sine);
    }
    return std::abs(sine);
}

void diagonalise_jointly(std::vector<cmatrix>& matrices)
{
    hermitian_eigen solver;
    for (int sweep = 0; sweep < 10; ++sweep) {
        double largest = 0;
        for (Eigen::Index p = 0; p < matrices.front().rows(); ++p)
            for (Eigen::Index q = 0; q < p; ++q)
                largest = std::max(largest, rotate_towards_diagonal(matrices, p, q, solver));
        if (largest < 0.01)
            return;
    }
}

int count_unrelated_groups(const std::vector<cmatrix>& matrices)
{
    std::vector<int> group(matrices.front().rows());
    std::iota(group.begin(), group.end(), 0);
    auto groups = static_cast<int>(group.size());
    for (const cmatrix& a : matrices) {
        for (Eigen::Index p = 0; p < a.rows(); ++p) {
            for (Eigen::Index q = 0; q < a.rows(); ++q) {
                const int from = group[p];
                const int to = group[q];
                if (from != to && std::abs(a(p, q)) > related_above) {
                    std::replace(group.begin(), group.end(), from, to);
                    --groups;
                }
            }
        }
    }
    return groups;
}

} // namespace

int count_independent_waveforms(const sample_matrix& beams, const waveform& noise)
{
    const hermitian_eigen signal(lagged_signal_covariance(beams, noise, 0));
    const double least = 0.3 * lag_product(noise, noise, 0).real() + 1e-12 * signal.values()(0);
    const cmatrix whitener =
        signal.vectors() * signal.values().cwiseMax(least).cwiseSqrt().cwiseInverse().asDiagonal();

    // The copy of a narrow signal shows only at long lags.
    std::vector<cmatrix> matrices;
    for (const int lag : { 1, 2, 3, 5, 8, 13, 21, 34, 55 })
        matrices.emplace_back(whitener.adjoint() *
                              cmatrix(lagged_signal_covariance(beams, noise, lag) * whitener));
    diagonalise_jointly(matrices);
    return count_unrelated_groups(matrices);
}

} // namespace gr::subspace
