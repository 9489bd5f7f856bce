// SPDX-License-Identifier: GPL-3.0-or-later
#include "noise_learning.h"

#include "common/hermitian_eigen.h"

namespace gr::subspace {

namespace {

//! The mean of the eigenvalues beyond `rank`, without the bias of few snapshots. It is never below
//! rounding, whose size the negative ones show.
double noise_beyond(const rvector& eigenvalues, double snapshots, int rank)
{
    const double rest = eigenvalues.tail(eigenvalues.size() - rank).mean();
    return std::max({ 1e-13 * eigenvalues(0), -3 * eigenvalues.minCoeff(),
                      rest * snapshots / std::max(1.0, snapshots - rank) });
}

cmatrix from_eigenpairs(const cmatrix& vectors, const rvector& values)
{
    const cmatrix root =
        vectors.leftCols(values.size()) * values.cwiseMax(0).cwiseSqrt().asDiagonal();
    return product(root, root, operand::adjoint);
}

//! Eigenvalues under the solver's floor are all alike to it, and must be to the rank rules.
int rank_of(const rvector& eigenvalues, double snapshots, const order_rule_settings& rule)
{
    const int rank = estimate_order(eigenvalues.cwiseMax(1e-12 * eigenvalues(0)), snapshots, rule);
    return std::min(rank, static_cast<int>(eigenvalues.size()) - 1);
}

//! The data show how far the noise reaches into the atoms' span only to within `doubt`, an energy.
//! Weak noise would get far too large a part there, so this shrinks it towards what a random
//! direction has.
void shrink_within_span(noise_estimate& estimate, cmatrix span, double doubt)
{
    const auto rows = static_cast<int>(span.rows());
    const auto atoms = static_cast<int>(span.cols());
    orthonormalise(span);
    const hermitian_eigen eigen(estimate.covariance);
    const double floor = eigen.values()(rows - 1);
    cmatrix directions = eigen.vectors().leftCols(estimate.rank);
    const rvector powers = eigen.values().head(estimate.rank).array() - floor;
    for (int j = 0; j < estimate.rank; ++j) {
        cvector outside = directions.col(j);
        remove_parts(outside.data(), span, atoms, rows);
        const double usual = powers(j) * outside.squaredNorm() * atoms / std::max(rows - atoms, 1);
        directions.col(j) = outside + (directions.col(j) - outside) * (usual / (usual + doubt));
    }
    estimate.covariance = from_eigenpairs(directions, powers);
    estimate.covariance.diagonal().array() += floor;
}

//! Sums over all snapshots, as in `sbl_solver::add_noise_moments`.
struct noise_moments {
    noise_moments(sbl_solver& solver, const std::vector<snapshot_group>& groups)
        : scatter(cmatrix::Zero(solver.noise().rows(), solver.noise().rows())), share(scatter)
    {
        for (const snapshot_group& group : groups) {
            solver.add_noise_moments(group, scatter, share);
            snapshots += group.snapshots;
        }
    }

    //! Of the noise itself: that of its posterior mean, and its posterior covariance.
    cmatrix expected_scatter(const cmatrix& noise) const
    {
        return scatter + snapshots * noise - product(share, noise);
    }

    cmatrix scatter;
    cmatrix share;
    double snapshots = 0;
};

} // namespace

noise_estimate low_rank_plus_floor(const cmatrix& covariance, double snapshots,
                                   const order_rule_settings& rule)
{
    const hermitian_eigen eigen(covariance);
    const int rank = rank_of(eigen.values(), snapshots, rule);
    const double floor = noise_beyond(eigen.values(), snapshots, rank);
    cmatrix estimate = from_eigenpairs(eigen.vectors(), eigen.values().head(rank).array() - floor);
    estimate.diagonal().array() += floor;
    return { estimate, rank };
}

noise_estimate reestimate_noise(sbl_solver& solver, const std::vector<snapshot_group>& groups,
                                noise_kind kind, const order_rule_settings& rule)
{
    const cmatrix& noise = solver.noise();
    const Eigen::Index rows = noise.rows();
    const noise_moments moments(solver, groups);
    const cmatrix& scatter = moments.scatter;
    const cmatrix& share = moments.share;

    noise_estimate next;
    if (kind == noise_kind::white) {
        next.covariance = cmatrix::Identity(rows, rows) * (scatter.trace() / share.trace()).real();
    } else if (kind == noise_kind::diagonal) {
        // A little of the last estimate keeps a row that the atoms can fit from falling to zero.
        const rvector before = noise.diagonal().real();
        const rvector variances =
            (scatter.diagonal().real() + before).array() / (share.diagonal().real().array() + 1);
        next.covariance = variances.cast<cdouble>().asDiagonal();
    } else {
        next = low_rank_plus_floor(moments.expected_scatter(noise) / moments.snapshots,
                                   moments.snapshots, rule);
    }
    next.covariance.diagonal().array() += least_noise;
    return next;
}

noise_estimate pool_noise(sbl_solver& solver, const std::vector<snapshot_group>& groups,
                          const cmatrix& training, const order_rule_settings& rule)
{
    const noise_moments moments(solver, groups);
    const double snapshots = moments.snapshots + static_cast<double>(training.cols());
    cmatrix scatter = moments.expected_scatter(solver.noise());
    add_product(scatter, training, training, operand::adjoint);
    noise_estimate pooled = low_rank_plus_floor(scatter / snapshots, snapshots, rule);
    pooled.covariance.diagonal().array() += least_noise;
    return pooled;
}

std::optional<noise_estimate> split_signal_subspace(const cmatrix& atoms, snapshot_group& group,
                                                    const order_rule_settings& rule)
{
    const double snapshots = group.snapshots;
    const cmatrix covariance = product(group.root_rows.adjoint(), group.root_rows);
    const hermitian_eigen eigen(covariance);
    const int rank = rank_of(eigen.values(), snapshots, {});
    const double floor = noise_beyond(eigen.values(), snapshots, rank);
    const rvector powers = (eigen.values().head(rank).array() - floor).max(1e-3 * floor);
    const cmatrix along = product(eigen.vectors().adjoint(), atoms);

    // Sampling puts a gamma variable of an atom's energy outside the subspace that holds it.
    const auto spare = static_cast<double>(atoms.rows() - rank);
    const rvector leaks = floor * (powers.array() + floor) / powers.array().square() / snapshots;
    const double most = spare + 5 * std::sqrt(spare) + 6;
    std::vector<Eigen::Index> support;
    for (Eigen::Index i = 0; i < atoms.cols(); ++i) {
        const double outside = along.col(i).tail(atoms.rows() - rank).squaredNorm();
        const double allowed = most * along.col(i).head(rank).cwiseAbs2().dot(leaks) + 1e-11;
        if (outside < std::min(allowed, 0.3 * spare / static_cast<double>(atoms.rows())) &&
            along.col(i).squaredNorm() > 0)
            support.push_back(i);
    }
    if (support.empty() || static_cast<int>(support.size()) > rank)
        return std::nullopt;

    // The largest covariance of those atoms that leaves the rest positive.
    const cmatrix scaled =
        powers.cwiseSqrt().cwiseInverse().asDiagonal() * along(Eigen::seqN(0, rank), support);
    cmatrix factor = product(scaled.adjoint(), scaled);
    if (!cholesky(factor))
        return std::nullopt;
    const cmatrix root = inverse_root(factor);
    group.gamma.setZero(atoms.cols());
    group.gamma(support) = root.rowwise().squaredNorm();

    const cmatrix inside = product(eigen.vectors().leftCols(rank),
                                   powers.cwiseSqrt().asDiagonal() * product(scaled, root));
    cmatrix rest = covariance;
    add_product(rest, inside, inside, operand::adjoint, -1);
    noise_estimate estimate = low_rank_plus_floor(rest, snapshots, rule);
    shrink_within_span(estimate, inside, inside.squaredNorm() / snapshots);
    estimate.covariance.diagonal().array() += least_noise;
    return estimate;
}

} // namespace gr::subspace
