// SPDX-License-Identifier: GPL-3.0-or-later
#include "eigenvalue_count.h"

#include "common/dense.h"
#include "common/hermitian_eigen.h"

namespace gr::subspace {

namespace {

//! Real noise is never quite white, however many snapshots there are.
constexpr double guess_tolerance = 1.2;

//! Eigenvalues below this are rounding. Negative ones show how large that is.
double rounding_level(const Eigen::Ref<const rvector>& eigenvalues)
{
    return std::max(1e-13 * eigenvalues(0), -3 * eigenvalues(eigenvalues.size() - 1));
}

rvector working_channels(const cmatrix& covariance)
{
    const rvector powers = covariance.diagonal().real();
    rvector sorted = powers;
    std::sort(sorted.begin(), sorted.end());
    const double typical = sorted(sorted.size() / 2);
    rvector used(powers.size());
    for (Eigen::Index i = 0; i < used.size(); ++i) {
        // A channel in a multipath null is faint too, but still follows the others.
        const double shared = covariance.col(i).squaredNorm() - powers(i) * powers(i);
        const bool deaf = powers(i) < 0.03 * typical && shared < 0.1 * powers(i) * powers.sum() &&
                          covariance.squaredNorm() > 1.5 * powers.squaredNorm();
        used(i) = powers(i) > 1e-6 * typical && !deaf;
    }
    return used;
}

//! Principal factors: each channel's noise is what the counted eigenvectors leave of its power.
noise_guess balance(const cmatrix& covariance, double snapshots, const rvector& used)
{
    const auto live = static_cast<Eigen::Index>(used.sum());
    cmatrix factor = used.asDiagonal() * covariance * used.asDiagonal();
    factor.diagonal() += (1 - used.array()).matrix();
    if (!cholesky(factor))
        return { used, static_cast<int>(live) };
    noise_guess guess{ used.cwiseQuotient(inverse_root(factor).rowwise().squaredNorm()), 0 };
    hermitian_eigen eigen;
    for (int round = 0; round < 12; ++round) {
        const rvector scale = used.array() / (guess.powers.array() + (1 - used.array())).sqrt();
        eigen.compute(scale.asDiagonal() * covariance * scale.asDiagonal());
        const auto values = eigen.values().head(live);
        // Balancing starts with a wide tolerance, lest it take what it has yet to fix for signal.
        guess.rank = count_eigenvalues(values, snapshots, round < 4 ? 1.5 : guess_tolerance);
        const auto rest = eigen.vectors().middleCols(guess.rank, live - guess.rank).cwiseAbs2();
        const rvector left = rest.lazyProduct(values.tail(live - guess.rank));
        const rvector change = left.array() / rest.rowwise().sum().array().max(1e-9);
        guess.powers.array() *= change.array().max(0.1);
    }
    return guess;
}

} // namespace

double noise_beyond(const Eigen::Ref<const rvector>& eigenvalues, double snapshots, int rank)
{
    const auto rest = eigenvalues.tail(eigenvalues.size() - rank);
    return std::max(rounding_level(eigenvalues),
                    rest.mean() * snapshots / std::max(1.0, snapshots - rank));
}

int count_eigenvalues(const Eigen::Ref<const rvector>& eigenvalues, double snapshots,
                      double tolerance)
{
    const auto size = static_cast<double>(eigenvalues.size());
    const auto nonzero = static_cast<int>(std::min(size, std::floor(snapshots)));
    const double rounding = rounding_level(eigenvalues);
    const auto stands_out = [&](int k, double least, double exponent) {
        const double few = std::min(size, snapshots) - k;
        const double many = std::max(size, snapshots) - k;
        const double root = std::sqrt(few) + std::sqrt(many);
        const double width = root * std::cbrt(1 / std::sqrt(few) + 1 / std::sqrt(many));
        const double edge = (root * root + 1.3 * width) / many;
        const double unsure_of_noise = std::exp(2.5 / std::sqrt((few - 1) * many));
        const double rest = eigenvalues.segment(k + 1, nonzero - k - 1).cwiseMax(rounding).mean();
        return eigenvalues(k) > rest * std::max(least, std::pow(edge * unsure_of_noise, exponent));
    };

    // Equal sources hide each other from the top, so start below the last wide gap.
    int count = nonzero - 1;
    while (count > 0 && !stands_out(count - 1, std::max(2.0, tolerance), 2))
        --count;
    for (int k = count; k < nonzero - 1 && k < count + 3; ++k)
        if (stands_out(k, tolerance, 1) && k < nonzero - 1 - 2 * (k - count))
            count = k + 1;
    return std::max(count, 0);
}

noise_guess guess_noise(const cmatrix& covariance, double snapshots)
{
    const rvector used = working_channels(covariance);
    const auto live = static_cast<Eigen::Index>(used.sum());
    if (live < 2)
        return { rvector::Zero(used.size()), 0 };
    const hermitian_eigen eigen(cmatrix(used.asDiagonal() * covariance * used.asDiagonal()));
    const auto values = eigen.values().head(live);
    noise_guess white{ used, count_eigenvalues(values, snapshots, guess_tolerance) };
    const double level = noise_beyond(values, snapshots, white.rank);
    white.powers *= level;

    // Unequal noise shows as weak eigenvalues, and takes many snapshots to measure.
    if (white.rank == 0 || values(white.rank - 1) > 30 * level || live < 3 ||
        snapshots < 16 * static_cast<double>(live))
        return white;
    noise_guess unequal = balance(covariance, snapshots, used);
    const Eigen::Index spare = live - unequal.rank;
    return unequal.rank < white.rank && spare * spare > live ? unequal : white;
}

} // namespace gr::subspace
