// SPDX-License-Identifier: GPL-3.0-or-later
#include "noise_estimator.h"

#include "eigenvalue_count.h"

namespace gr::subspace {

namespace {

//! An eigenvalue that the count leaves out is a burst if it is this far over the noise.
constexpr double burst_ratio = 4;
constexpr double ghost_ratio = 3;

//! The share of a trained signature that may leave the subspace before it counts as gone.
constexpr double largest_drift = 0.03;

} // namespace

void guess_receiver(noise_model& model)
{
    const noise_guess guess = guess_noise(model.covariance, model.snapshots);
    model.noise = guess.powers.cast<cdouble>().asDiagonal();
    model.sensed.count = guess.rank;
    for (Eigen::Index i = 0; i < guess.powers.size(); ++i)
        if (!(guess.powers(i) > 0))
            model.sensed.channels[i].state = channel_state::dead;
}

trained_interference::trained_interference(const training_data& training)
{
    if (training.covariance.size() == 0)
        return;
    noise_model model(static_cast<int>(training.covariance.rows()));
    model.covariance = training.covariance;
    model.snapshots = training.snapshots;
    guess_receiver(model);
    noise_estimator().split(model);
    *this = trained_interference(model);
}

trained_interference::trained_interference(const noise_model& model)
    : noise_power(model.noise_power), snapshots(model.snapshots)
{
    if (model.rank == 0)
        return;
    const auto signal = model.signal.leftCols(model.rank);
    const hermitian_eigen eigen(product(signal.adjoint(), signal));
    const rvector energies = eigen.values().cwiseMax(1e-15 * eigen.values()(0));
    basis = product(signal, eigen.vectors()) * energies.cwiseSqrt().cwiseInverse().asDiagonal();
    powers = energies * noise_power;
}

// Leaves C^-1 S C^-H in d_whitened, where C C^H is the noise with unused channels filled in.
bool noise_estimator::whiten(const noise_model& model)
{
    const Eigen::Index n = model.noise.rows();
    const auto powers = model.noise.diagonal().real();
    d_diagonal = true;
    for (Eigen::Index j = 0; j < n && d_diagonal; ++j)
        d_diagonal = model.noise.col(j).tail(n - 1 - j).squaredNorm() == 0;
    d_scale = (powers.array() > 0).select(powers.array().rsqrt(), 0);
    d_whitened = d_scale.asDiagonal() * model.covariance * d_scale.asDiagonal();
    if (!d_diagonal) {
        d_factor = d_scale.asDiagonal() * model.noise * d_scale.asDiagonal();
        d_factor.diagonal().setConstant(1 + 1e-12);
        if (!cholesky(d_factor))
            return false;
        d_root.setIdentity(n, n);
        whiten_rows(d_root, d_factor);
        whiten_rows(d_whitened, d_factor);
        d_whitened.adjointInPlace();
        whiten_rows(d_whitened, d_factor);
    }
    return std::isfinite(d_whitened.squaredNorm());
}

void noise_estimator::split(noise_model& model)
{
    model.rank = model.ghost_rank = model.trained_rank = 0;
    const auto live = static_cast<int>((model.noise.diagonal().real().array() > 0).count());
    if (model.sensed.count <= 0 || live < 2 || !(model.snapshots >= 2) || !whiten(model))
        return;
    d_eigen.compute(d_whitened);
    const auto values = d_eigen.values().head(live);
    if (!(values(0) > 0))
        return;

    int rank = std::min(model.sensed.count, live - 1);
    if (rank < live - 1 && values(rank) > burst_ratio)
        rank = std::max(rank, count_eigenvalues(values, model.snapshots, burst_ratio));
    const double level = noise_beyond(values, model.snapshots, rank);
    model.rank = rank;
    model.noise_power = model.noise.diagonal().real().sum() / live;
    if (!d_diagonal)
        find_ghosts(model, live);

    const double amplitude = std::sqrt(model.noise_power);
    model.noise_power *= level;
    model.snr.head(rank) = (values.head(rank).array() / level - 1).max(1e-3);
    auto signal = model.signal.leftCols(rank);
    auto filters = model.filters.leftCols(rank);
    if (d_diagonal) {
        signal = filters = d_eigen.vectors().leftCols(rank);
    } else {
        set_product(signal, d_factor, d_eigen.vectors().leftCols(rank));
        set_product(filters, d_root, d_eigen.vectors().leftCols(rank));
    }
    for (Eigen::Index i = 0; i < signal.rows(); ++i) {
        signal.row(i) *= d_scale(i) > 0 ? 1 / (d_scale(i) * amplitude) : 0;
        filters.row(i) *= d_scale(i) * amplitude;
    }
    for (int j = 0; j < rank; ++j)
        signal.col(j) *= std::sqrt(model.snr(j));
}

// Whitening leaves the signatures in doubt along the ghosts, so the fits treat those as noise.
void noise_estimator::find_ghosts(noise_model& model, int live)
{
    d_noise_eigen.compute(model.noise);
    const rvector& powers = d_noise_eigen.values();
    const double typical = powers(live - 1 - (live - 1) / 3);
    int ghosts = 0;
    while (powers(ghosts) > ghost_ratio * typical && ghosts < live - 1)
        ++ghosts;
    model.noise_power = powers.segment(ghosts, live - ghosts).mean();
    model.ghost_rank = std::min(ghosts, (live - model.rank - 1) / 2);
    for (int j = 0; j < model.ghost_rank; ++j)
        model.signal.col(model.rank + j) =
            d_noise_eigen.vectors().col(j) * std::sqrt(powers(j) / model.noise_power - 1);
}

void noise_estimator::recognise(const trained_interference& interference, noise_model& model)
{
    const Eigen::Index learnt = interference.basis.cols();
    const int rank = model.rank;
    if (learnt == 0 || rank == 0)
        return;

    // The principal vectors of the trained span with respect to the signal subspace.
    const auto snr = model.snr.head(rank);
    d_inside = model.filters.leftCols(rank).adjoint().lazyProduct(interference.basis);
    d_work = snr.cwiseSqrt().cwiseInverse().asDiagonal() * d_inside;
    d_outside = interference.basis;
    add_product(d_outside, model.signal.leftCols(rank), d_work, operand::plain, -1);
    d_gram = d_outside.adjoint().lazyProduct(d_outside);
    d_match_eigen.compute(d_gram);
    d_inside = snr.cwiseSqrt().asDiagonal() * d_inside;

    const auto spare = static_cast<double>(model.signal.rows() - rank);
    d_present.resize(learnt, learnt);
    int present = 0;
    for (Eigen::Index i = learnt - 1; i >= 0 && present < rank; --i) {
        const auto mix = d_match_eigen.vectors().col(i);
        const double then = 1 / mix.cwiseAbs2().dot(interference.powers.cwiseInverse());
        const double now = d_inside.lazyProduct(mix).squaredNorm();
        const double sampling = 4 * spare *
                                (interference.noise_power / (then * interference.snapshots) +
                                 1 / (now * model.snapshots));
        // A wanted source may lie near a jammer that has stopped, but it is far weaker.
        const double drift = now * model.noise_power > 0.01 * then ? largest_drift : 0;
        if (d_match_eigen.values()(i) < std::min(0.3, sampling + drift))
            d_present.col(present++) = mix;
    }
    if (present == 0)
        return;

    d_work = d_inside.lazyProduct(d_present.leftCols(present));
    d_gram = d_work.adjoint().lazyProduct(d_work);
    d_power_eigen.compute(d_gram);
    d_work = d_present.leftCols(present).lazyProduct(d_power_eigen.vectors());
    for (int j = 0; j < present; ++j)
        d_work.col(j) *= std::sqrt(std::max(d_power_eigen.values()(j), 1e-12));
    set_product(model.trained.leftCols(present), interference.basis, d_work);
    model.trained_rank = present;
}

} // namespace gr::subspace
