// SPDX-License-Identifier: GPL-3.0-or-later
#include "common/hermitian_eigen.h"
#include "common/require.h"

#include <gnuradio/subspace/sensing/order_fitting.h>
#include <gnuradio/subspace/sensing/projector_average.h>

#include <algorithm>
#include <cmath>

namespace gr::subspace {
namespace {

// Eigenvalues are often exact multiples of 1 / frames, and rounding must not break a tie.
constexpr double just_over_half = 0.5 + 1e-6;

int order_of(const rvector& eigenvalues)
{
    return static_cast<int>((eigenvalues.array() > just_over_half).count());
}

double spread_of(const rvector& eigenvalues)
{
    return (eigenvalues.array() * (1 - eigenvalues.array())).sum();
}

//! Gram-Schmidt, twice over. Columns that add nothing are left out.
cmatrix column_space(const cmatrix& columns)
{
    cmatrix basis(columns.rows(), std::min(columns.rows(), columns.cols()));
    Eigen::Index rank = 0;
    for (Eigen::Index j = 0; j < columns.cols() && rank < basis.cols(); ++j) {
        cvector column = columns.col(j).stableNormalized();
        for (int pass = 0; pass < 2; ++pass)
            for (Eigen::Index k = 0; k < rank; ++k)
                column -= basis.col(k).dot(column) * basis.col(k);
        if (column.norm() > 1e-6)
            basis.col(rank++) = column.normalized();
    }
    return basis.leftCols(rank);
}

} // namespace

rvector fitting_errors(const rvector& eigenvalues)
{
    rvector errors(eigenvalues.size() + 1);
    errors(0) = eigenvalues.sum();
    for (Eigen::Index s = 0; s < eigenvalues.size(); ++s)
        errors(s + 1) = errors(s) + 1 - 2 * eigenvalues(s);
    return errors;
}

subspace_mean average_subspaces(const std::vector<cmatrix>& bases)
{
    if (bases.empty())
        refuse("bases is empty, but must hold at least 1 subspace");
    const Eigen::Index n = require_range("rows of a basis", bases.front().rows(), 1, 2048);
    cmatrix mean = cmatrix::Zero(n, n);
    for (std::size_t m = 0; m < bases.size(); ++m) {
        if (bases[m].rows() != n)
            refuse("bases[", m, "] has ", bases[m].rows(), " rows, but must have ", n,
                   " as the first does");
        if (!bases[m].allFinite())
            refuse("bases[", m, "] holds NaN or infinity, but must be finite");
        const cmatrix basis = column_space(bases[m]);
        add_projector(basis, static_cast<int>(basis.cols()), 1 / static_cast<double>(bases.size()),
                      mean);
    }
    const hermitian_eigen eigen(mean);
    const rvector eigenvalues = eigen.values().cwiseMax(0).cwiseMin(1);
    return { order_of(eigenvalues), eigenvalues, eigen.vectors(), spread_of(eigenvalues) };
}

struct order_fitter::workspace {
    hermitian_eigen projector;
    hermitian_eigen overlap;
    cmatrix previous_basis;
    int previous_count = 0;
    cmatrix cosines;
    cmatrix gram;
};

order_fitter::order_fitter(int channels)
    : d_workspace(std::make_unique<workspace>()), d_decision(checked_channels(channels))
{
    d_workspace->previous_basis = d_workspace->cosines = d_workspace->gram = d_decision.basis;
}

order_fitter::order_fitter(order_fitter&&) noexcept = default;
order_fitter& order_fitter::operator=(order_fitter&&) noexcept = default;
order_fitter::~order_fitter() = default;

const decision& order_fitter::decide(const mean_projector& mean)
{
    decision& result = d_decision;
    d_workspace->previous_basis.swap(result.basis);
    d_workspace->previous_count = result.count;

    const double size = mean.projector.squaredNorm();
    if (size > 0 && std::isfinite(size)) {
        d_workspace->projector.compute(mean.projector);
        result.eigenvalues = d_workspace->projector.values().cwiseMax(0).cwiseMin(1);
        result.basis = d_workspace->projector.vectors();
    } else {
        result.eigenvalues.setZero();
        result.basis.setIdentity();
    }
    result.span = mean.span;
    result.channels = mean.channels;
    result.frames = std::isfinite(size) ? mean.frames : 0;
    result.count = order_of(result.eigenvalues);
    result.full = mean.full;
    result.spread = spread_of(result.eigenvalues);
    result.statistic = std::max(result.eigenvalues(0) / just_over_half, mean.statistic);
    result.occupied = result.statistic > result.threshold;
    result.busy = mean.busy;
    if (result.occupied && mean.statistic <= 1)
        result.busy = { mean.span.sample_start, mean.span.sample_start + mean.span.sample_count };
    if (mean.span.starts_segment) {
        d_workspace->previous_basis = result.basis;
        d_workspace->previous_count = result.count;
    }
    compare_with_previous();
    return result;
}

// A dimension that only one of the two has is at 90 degrees.
void order_fitter::compare_with_previous()
{
    workspace& work = *d_workspace;
    decision& result = d_decision;
    const int shared = std::min(result.count, work.previous_count);
    result.angle_count = std::max(result.count, work.previous_count);
    result.principal_angles_deg.setZero();
    result.principal_angles_deg.head(result.angle_count).setConstant(90);
    double squared = (result.angle_count - shared) / 2.0;
    if (shared > 0) {
        const bool grew = result.count > shared;
        const cmatrix& narrow = grew ? work.previous_basis : result.basis;
        const cmatrix& wide = grew ? result.basis : work.previous_basis;
        auto cosines = work.cosines.topLeftCorner(result.angle_count, shared);
        auto gram = work.gram.topLeftCorner(shared, shared);
        cosines = wide.leftCols(result.angle_count).adjoint().lazyProduct(narrow.leftCols(shared));
        gram = cosines.adjoint().lazyProduct(cosines);
        work.overlap.compute(gram);
        for (int k = 0; k < shared; ++k) {
            const double sine_squared = std::clamp(1 - work.overlap.values()(k), 0.0, 1.0);
            result.principal_angles_deg(k) = std::asin(std::sqrt(sine_squared)) * 180 / pi;
            squared += sine_squared;
        }
    }
    result.chordal_distance = std::sqrt(squared);
}

} // namespace gr::subspace
