// SPDX-License-Identifier: GPL-3.0-or-later
#include "training.h"

#include <gnuradio/subspace/sensing/sense.h>

namespace gr::subspace {

namespace {

//! The share of a trained signature that may leave the subspace before it counts as gone.
constexpr double largest_drift = 0.03;

//! Interference that has grown by more is listed again, as it would be with no training.
constexpr double largest_rise = 5;

} // namespace

trained_interference::trained_interference(const training_data& training)
{
    if (training.covariance.size() == 0)
        return;
    sensed_window window =
        sense_covariance(training.covariance, std::max<double>(training.snapshots, fewest_samples));
    noise_model model(std::move(window.sensed), std::move(window.statistics));
    noise_estimator().complete(model);
    *this = trained_interference(model);
}

trained_interference::trained_interference(const noise_model& model)
    : noise_power(model.noise_power), snapshots(model.heard.snapshots)
{
    if (model.rank == 0)
        return;
    const auto signal = model.signal.leftCols(model.rank);
    const hermitian_eigen eigen(product(signal.adjoint(), signal));
    const rvector energies = eigen.values().cwiseMax(1e-15 * eigen.values()(0));
    basis = product(signal, eigen.vectors()) * energies.cwiseSqrt().cwiseInverse().asDiagonal();
    powers = energies * noise_power;
}

void noise_estimator::complete(noise_model& model, const trained_interference& interference)
{
    d_splitter.split(model, model.sensed.count);
    recognise(interference, model);

    // A full array takes its last dimension for noise. If the interference fills the others, the
    // training shows how much of it is.
    constexpr double risen = 2; // more than the noise drifts by
    const int live = live_channels(model.heard);
    if (model.trained_rank == live - 1 && model.rank == live - 1 &&
        model.noise_power > risen * interference.noise_power) {
        model.heard.noise *= interference.noise_power / model.noise_power;
        model.sensed.count = live;
        d_splitter.split(model, live);
        recognise(interference, model);
    }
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
    d_columns.resize(rank, rank);
    int present = 0;
    for (Eigen::Index i = learnt - 1; i >= 0 && present < rank; --i) {
        const auto mix = d_match_eigen.vectors().col(i);
        const double then = 1 / mix.cwiseAbs2().dot(interference.powers.cwiseInverse());
        const double now = d_inside.lazyProduct(mix).squaredNorm();
        const double sampling = 4 * spare *
                                (interference.noise_power / (then * interference.snapshots) +
                                 1 / (now * model.heard.snapshots));
        // A wanted source may lie near a jammer that has stopped, but it is far weaker.
        const double drift = now * model.noise_power > 0.01 * then ? largest_drift : 0;
        if (!(d_match_eigen.values()(i) < std::min(0.3, sampling + drift)))
            continue;
        // One may also lie among the dimensions of a jammer's echoes. So the training, through the
        // beam G diag(snr)^-1/2 t that gives this waveform at unit power, must give about that too.
        d_columns.col(present) = d_work.lazyProduct(mix);
        orthonormalise(d_columns, present);
        const double share = d_work.adjoint()
                                 .lazyProduct(d_columns.col(present))
                                 .cwiseAbs2()
                                 .dot(interference.powers);
        if (largest_rise * share > model.noise_power)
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
