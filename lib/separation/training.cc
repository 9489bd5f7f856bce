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
    : covariance(model.heard.covariance), noise_power(model.noise_power),
      snapshots(model.heard.snapshots)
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
    if (uncover(interference, model))
        return;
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

// While the interference stays as it was trained, the window's covariance is c R_t plus the wanted
// sources'. Its eigenvalues against R_t are then c, but for a larger one for each source.
noise_estimator::news noise_estimator::compare(const trained_interference& interference,
                                               const frame_statistics& heard)
{
    constexpr double steady = 1.3; // what a steady jammer's power changes by, beyond sampling
    const int live = live_channels(heard);
    d_gram = d_live.asDiagonal() * interference.covariance * d_live.asDiagonal();
    d_gram.diagonal().array() += 1 - d_live.array();
    if (!cholesky(d_gram))
        return {};
    d_work = d_live.asDiagonal() * inverse_root(d_gram);
    d_eigen.compute(product(d_work.adjoint(), product(heard.covariance, d_work)));

    const cvector loudest = d_live.asDiagonal() * interference.basis.col(0);
    const double scale = loudest.dot(heard.covariance.lazyProduct(loudest)).real() /
                         loudest.dot(interference.covariance.lazyProduct(loudest)).real();
    const double margin =
        steady * noise_edge(live, 1 / (1 / heard.snapshots + 1 / interference.snapshots));
    const auto rises = d_eigen.values().head(live).array() / scale;
    return { margin * rises(live - 1) > 1 ? static_cast<int>((rises > margin).count()) : 0, scale };
}

// A jammer's echoes and ghosts can fill the array, and a window alone then mistakes a wanted source
// for one of them. So c R_t becomes the noise, but for the dimensions that stay in the count.
bool noise_estimator::uncover(const trained_interference& interference, noise_model& model)
{
    frame_statistics& heard = model.heard;
    const auto learnt = static_cast<int>(interference.basis.cols());
    if (learnt == 0 || model.sensed.count < 1 || !(heard.snapshots >= 2) ||
        (heard.ghost_count == 0 && !model.sensed.full))
        return false;
    d_live = (heard.noise.diagonal().real().array() > 0).cast<double>();
    const auto [sources, scale] = compare(interference, heard);
    const int jammers = std::max(model.sensed.count - sources, 1);
    // More than were counted may be a source's own ghosts, which only the window knows.
    if (sources == 0 || sources > std::max(model.sensed.count - 1, 1) || jammers > learnt)
        return false;

    d_work = d_live.asDiagonal() * interference.basis.leftCols(jammers) *
             (scale * interference.powers.head(jammers)).cwiseSqrt().asDiagonal();
    heard.noise = scale * d_live.asDiagonal() * interference.covariance * d_live.asDiagonal();
    add_product(heard.noise, d_work, d_work, operand::adjoint, -1);
    heard.ghost_count = learnt - jammers; // keeps them out of the thermal power
    d_splitter.split(model, model.sensed.count = jammers + sources);
    heard.ghost_count = heard.echo_count = 0;
    if (sources == 1)
        heard.separated_count = 0; // they were separated among the wrong ghosts
    model.trained_rank = std::min(jammers, model.rank);
    model.trained.leftCols(jammers) = d_work / std::sqrt(model.noise_power);
    return true;
}

// Of the trained dimensions, the fewest that explain as much. The others hold how the interference
// wandered, as a sweep does, and could be mixed in to match the subspace by chance.
void noise_estimator::recognise(const trained_interference& interference, noise_model& model)
{
    const auto learnt = static_cast<int>(interference.basis.cols());
    if (learnt == 0 || model.rank == 0)
        return;
    d_work = model.snr.head(model.rank).cwiseSqrt().cwiseInverse().asDiagonal() *
             model.filters.leftCols(model.rank).adjoint();
    d_columns = d_work.lazyProduct(interference.basis);
    d_ghosts = d_work.lazyProduct(model.heard.ghosts.leftCols(model.heard.ghost_count));
    d_outside = interference.basis;
    add_product(d_outside, model.signal.leftCols(model.rank), d_columns, operand::plain, -1);

    for (int used = 1; used <= learnt && model.trained_rank < model.rank; ++used)
        explain(interference, used, model);
}

// Leaves in d_mixes the principal vectors of the first `used` trained dimensions that lie in the
// signal subspace. They are scaled so that their columns of T, in d_matched, are orthonormal.
int noise_estimator::match(const trained_interference& interference, int used,
                           const noise_model& model)
{
    d_gram = d_outside.leftCols(used).adjoint().lazyProduct(d_outside.leftCols(used));
    d_eigen.compute(d_gram);
    const auto spare = static_cast<double>(model.signal.rows() - model.rank);
    // Any signature lies near a mixture of nearly all dimensions.
    const bool telling = used == 1 || used + 1 < model.signal.rows();
    d_mixes.resize(used, model.rank);
    d_matched.resize(model.rank, model.rank);
    int matched = 0;
    for (int i = used - 1; i >= 0 && matched < model.rank; --i) {
        auto mix = d_mixes.col(matched) = d_eigen.vectors().col(i);
        auto column = d_matched.col(matched) = d_columns.leftCols(used).lazyProduct(mix);
        const double then = 1 / mix.cwiseAbs2().dot(interference.powers.head(used).cwiseInverse());
        const double now = column.cwiseAbs2().dot(model.snr.head(model.rank).cwiseAbs2());
        const double sampling = 4 * spare *
                                (interference.noise_power / (then * interference.snapshots) +
                                 1 / (now * model.heard.snapshots));
        // A wanted source may lie near a jammer that has stopped, but it is far weaker.
        const double drift = telling && now * model.noise_power > 0.01 * then ? largest_drift : 0;
        if (!(d_eigen.values()(i) < std::min(0.3, sampling + drift)))
            continue;
        for (int k = 0; k < matched; ++k) {
            const cdouble part = d_matched.col(k).dot(column);
            column -= part * d_matched.col(k);
            mix -= part * d_mixes.col(k);
        }
        mix /= column.norm();
        column.normalize();
        ++matched;
    }
    return matched;
}

// A wanted source may lie among the dimensions of a jammer's echoes, and so match too. But the beam
// G diag(snr)^-1/2 t gives a waveform at unit power, and for interference it must give about that
// of the training too, beyond the ghosts that the window counts as noise.
void noise_estimator::explain(const trained_interference& interference, int used,
                              noise_model& model)
{
    const int matched = match(interference, used, model);
    if (matched <= model.trained_rank)
        return;
    const auto columns = d_matched.leftCols(matched);
    d_work = columns.adjoint().lazyProduct(d_columns);
    d_gram = (d_work * interference.powers.asDiagonal()).lazyProduct(d_work.adjoint());
    d_work = columns.adjoint().lazyProduct(d_ghosts);
    d_gram -= d_work.lazyProduct(d_work.adjoint());
    d_eigen.compute(d_gram);
    const auto present =
        static_cast<int>((largest_rise * d_eigen.values().array() > model.noise_power).count());
    if (present <= model.trained_rank)
        return;

    // The strongest first, as the window has them.
    d_work = columns.lazyProduct(d_eigen.vectors().leftCols(present));
    d_present = d_mixes.leftCols(matched).lazyProduct(d_eigen.vectors().leftCols(present));
    d_gram = (d_work.adjoint() * model.snr.head(model.rank).asDiagonal()).lazyProduct(d_work);
    d_eigen.compute(d_gram);
    d_work = d_present.lazyProduct(d_eigen.vectors());
    set_product(model.trained.leftCols(present), interference.basis.leftCols(used), d_work);
    model.trained_rank = present;
}

} // namespace gr::subspace
