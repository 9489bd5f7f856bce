// SPDX-License-Identifier: GPL-3.0-or-later
#include "separation.h"

namespace gr::subspace {

namespace {

//! A fresh solution every so often costs little, and bounds how long a poor one could last.
constexpr int windows_between_searches = 64;

//! An emitter far above the others is mostly noise to them, and its lesser paths cost much time.
constexpr int paths_of_a_jammer = 3;

constexpr double largest_overlap = 0.4;

double sampling_variance(double snr, double snapshots) { return (1 + 1 / snr) / snapshots; }

} // namespace

std::vector<resolved_emitter>& separation::run(const noise_model& model, manifold& array)
{
    const bool same_shape =
        static_cast<int>(d_emitters.size()) == model.rank && d_last_trained == model.trained_rank;
    d_model = &model;
    d_array = &array;
    d_last_trained = trained();
    d_emitters.resize(rank());
    d_mixing.resize(rank(), rank());
    d_signatures.resize(array.size(), rank() + model.ghost_rank);
    d_others.resize(array.size(), d_signatures.cols());
    d_signatures.rightCols(model.ghost_rank) = model.signal.middleCols(rank(), model.ghost_rank);
    if (rank() == 0)
        return d_emitters;

    const bool followed = same_shape && d_warm_windows > 0 && follow();
    if (!followed) {
        d_most_paths = max_paths;
        solve_afresh();
        if (two_share_their_paths()) {
            d_most_paths = 1;
            solve_afresh();
        }
    }
    polish_jointly();
    decorrelate();
    finish();

    d_warm_windows = followed ? d_warm_windows - 1 : windows_between_searches;
    if (!followed) {
        d_references.clear();
        for (const resolved_emitter& emitter : d_emitters)
            d_references.push_back(
                { emitter.misfit, emitter.paths.empty() ? 0 : emitter.path_powers.back() });
    }
    return d_emitters;
}

// Sets column j of T from an earlier signature, and returns the energy that is left outside the
// subspace. As much error lies inside it, where it would swamp the weak dimensions: those shrink.
double separation::locate(int j, matrix_in signature)
{
    const auto snr = d_model->snr.head(rank()).array();
    auto column = d_mixing.col(j);
    column = d_model->filters.leftCols(rank()).adjoint().lazyProduct(signature);
    column.array() /= snr.sqrt();
    d_rest = signature;
    add_product(d_rest, d_model->signal.leftCols(rank()), column, operand::plain, -1);
    const double outside = d_rest.squaredNorm();
    const double error = outside / (d_array->elements() - rank());
    column.array() *= snr / (snr + 30 * error);
    make_unit(column);
    return outside;
}

void separation::start_trained()
{
    for (int j = 0; j < trained(); ++j) {
        const double outside = locate(j, d_model->trained.col(j));
        orthonormalise(d_mixing, j);
        d_emitters[j].paths.clear();
        d_emitters[j].mismatch = outside / (d_array->elements() - rank());
    }
}

// Fills T beyond the trained columns, with the weakest dimensions first.
void separation::complete_mixing()
{
    for (int j = trained(), dimension = rank() - 1; j < rank() && dimension >= 0; --dimension) {
        d_mixing.col(j) = cvector::Unit(rank(), dimension);
        remove_parts(&d_mixing(0, j), d_mixing, j, rank());
        if (d_mixing.col(j).squaredNorm() > 0.5 / rank())
            make_unit(d_mixing.col(j++));
    }
}

// The first `left_out` emitters are not among the others.
void separation::pose(int j, int left_out)
{
    set_product(d_signatures.leftCols(rank()), d_model->signal.leftCols(rank()), d_mixing);
    const Eigen::Index others = d_signatures.cols() - 1;
    d_others.leftCols(j) = d_signatures.leftCols(j);
    d_others.middleCols(j, others - j) = d_signatures.rightCols(others - j);
    d_others.leftCols(left_out).setZero();

    // A ghost bends a signature by the ratio of their powers, so it hardly touches its parent's.
    const double energy = d_signatures.col(j).squaredNorm();
    for (Eigen::Index ghost = rank() - 1; ghost < others; ++ghost)
        d_others.col(ghost) *= std::sqrt(std::min(1.0, d_others.col(ghost).squaredNorm() / energy));

    double sampling = 0;
    for (int i = 0; i < rank(); ++i)
        sampling +=
            std::norm(d_mixing(i, j)) * sampling_variance(d_model->snr(i), d_model->snapshots);
    d_fit.pose(*d_array, d_signatures.col(j), d_others.leftCols(others), sampling,
               d_model->ghost_rank);
}

// Takes out of emitter j what its fit puts down to the others.
void separation::absorb(int j)
{
    d_emitters[j].describe(d_fit);
    if (!std::isfinite(d_fit.residual()))
        return;
    for (int k = 0; k < rank(); ++k)
        if (k != j)
            d_mixing.col(j) -= d_fit.leak(k < j ? k : k - 1) * d_mixing.col(k);
    make_unit(d_mixing.col(j));
}

bool separation::overpowers(int j) const
{
    const double energy = d_mixing.col(j).cwiseAbs2().dot(d_model->snr.head(rank()));
    return energy > 100 * d_model->snr(rank() - 1);
}

void separation::search(int j)
{
    // Each path uses up a complex gain and its angles, and something must be left to test it by.
    const double room = (d_array->elements() - rank()) / (1 + d_array->angles() / 2.0);
    const int most_paths =
        std::clamp(static_cast<int>(room), 1,
                   std::min(d_most_paths, overpowers(j) ? paths_of_a_jammer : max_paths));
    d_rest = d_mixing.col(j);
    for (const int left_out : { 0, j }) {
        d_mixing.col(j) = d_rest;
        pose(j, left_out);
        d_search.run(d_fit, most_paths);
        d_emitters[j].evidence = d_search.evidence();
        absorb(j);
        // A fit that leans on the earlier emitters has found one of them again. Their waveforms are
        // independent of this one, so it has to do without them.
        if (d_mixing.leftCols(j).adjoint().lazyProduct(d_mixing.col(j)).squaredNorm() <
            largest_overlap)
            return;
    }
}

void separation::refit(int j)
{
    pose(j);
    d_fit.place(d_emitters[j].paths, d_emitters[j].mismatch);
    d_fit.settle();
    absorb(j);
}

void separation::solve_afresh()
{
    start_trained();
    complete_mixing();
    d_kept = d_mixing;
    for (int j = trained(); j < rank(); ++j) {
        search(j);
        // The columns still to be explained give way to the one just found.
        d_kept.col(j) = d_mixing.col(j);
        for (int k = j; k < rank(); ++k) {
            if (k > j)
                d_kept.col(k) = d_mixing.col(k);
            orthonormalise(d_kept, k);
            if (k > j)
                d_mixing.col(k) = d_kept.col(k);
        }
    }
    if (rank() == 1)
        return;

    // The first fits had mixtures for targets and for noise.
    decorrelate();
    for (int j = trained(); j < rank(); ++j) {
        const resolved_emitter& emitter = d_emitters[j];
        if ((emitter.clean && emitter.paths.size() == 1) || j == rank() - 1 ||
            (overpowers(j) && emitter.misfit > 0.1))
            refit(j);
        else
            search(j);
    }
}

// Then they are mixtures of two sources with one path each.
bool separation::two_share_their_paths() const
{
    for (int j = 1; j < rank(); ++j)
        for (int k = 0; k < j; ++k) {
            int shared = 0;
            for (const unit_vector& first : d_emitters[j].paths)
                for (const unit_vector& second : d_emitters[k].paths)
                    shared += (first - second).norm() * d_array->sharpness() < 0.15;
            if (shared > 1)
                return true;
        }
    return false;
}

// Refits the last window's emitters. False if the scene has changed by more than a drift.
bool separation::follow()
{
    start_trained();
    for (int j = trained(); j < rank(); ++j) {
        const resolved_emitter& emitter = d_emitters[j];
        d_rest = emitter.signature * std::sqrt(emitter.power);
        const double energy = d_rest.squaredNorm();
        d_others.col(0) = d_rest;
        if (emitter.paths.empty() || !(locate(j, d_others.col(0)) < 0.1 * energy))
            return false;
        for (int k = 0; k < j; ++k)
            if (std::norm(d_mixing.col(k).dot(d_mixing.col(j))) > 0.25)
                return false;
    }
    decorrelate();
    for (int j = trained(); j < rank(); ++j) {
        refit(j);
        const resolved_emitter& emitter = d_emitters[j];
        const reference& before = d_references[j];
        const double change = emitter.misfit / before.misfit;
        if (!d_fit.is_clean(1.5) && !(change < 1.5 && change > 0.5))
            return false;
        if (emitter.paths.size() > 1 && emitter.path_powers.back() < before.weakest_path / 2)
            return false;
    }
    return true;
}

// With few snapshots, close sources gain from being fitted together: weighted subspace fitting,
// which does as well as maximum likelihood. Emitters off the manifold stay in the noise.
void separation::polish_jointly()
{
    const double weakest = d_model->snr(rank() - 1);
    if (d_array->elements() * sampling_variance(weakest, d_model->snapshots) < 1e-3 * weakest)
        return;
    d_joint.clear();
    d_joint_paths.clear();
    int others = 0;
    set_product(d_signatures.leftCols(rank()), d_model->signal.leftCols(rank()), d_mixing);
    for (int j = 0; j < d_signatures.cols(); ++j) {
        const bool joins = j >= trained() && j < rank() && !d_emitters[j].paths.empty() &&
                           d_emitters[j].paths.size() <= 2 &&
                           d_emitters[j].mismatch * d_model->snapshots < 10;
        if (joins) {
            d_joint.push_back(j);
            const unit_vectors& paths = d_emitters[j].paths;
            d_joint_paths.insert(d_joint_paths.end(), paths.begin(), paths.end());
        } else {
            d_others.col(others++) = d_signatures.col(j);
        }
    }
    const auto members = static_cast<int>(d_joint.size());
    if (members < 2 || static_cast<double>(others + d_joint_paths.size()) >= d_array->elements())
        return;

    const auto snr = d_model->snr.head(rank()).array();
    d_work.resize(rank(), rank());
    for (int i = 0; i < members; ++i) {
        d_work.col(i) = d_mixing.col(d_joint[i]);
        orthonormalise(d_work, i);
    }
    for (int i = 0; i < members; ++i)
        d_work.col(i).array() *= (snr / (snr + 1)).sqrt();
    set_product(d_signatures.leftCols(members), d_model->signal.leftCols(rank()),
                d_work.leftCols(members));
    d_fit.pose(*d_array, d_signatures.leftCols(members), d_others.leftCols(others),
               1 / d_model->snapshots);
    d_fit.place(d_joint_paths, 0);
    d_fit.refine();
    d_joint_paths = d_fit.paths();

    auto next = d_joint_paths.begin();
    for (const int j : d_joint) {
        for (unit_vector& path : d_emitters[j].paths)
            path = *next++;
        pose(j);
        d_fit.place(d_emitters[j].paths, d_emitters[j].mismatch);
        absorb(j);
    }
}

// Columns of T overlap through errors in the fits, which should go, and through the chance
// correlation of the waveforms, which should stay: removing that makes a source cancel itself.
// Each overlap is shared out by the variances of those causes.
void separation::decorrelate()
{
    const int r = rank();
    if (r < 2)
        return;
    d_doubt.resize(r, r);
    for (int k = 0; k < r; ++k) {
        const double energy = d_mixing.col(k).cwiseAbs2().dot(d_model->snr.head(r));
        for (int j = 0; j < r; ++j) {
            const auto paths = static_cast<double>(d_emitters[j].paths.size());
            d_doubt(k, j) =
                (d_emitters[j].mismatch * std::max(1.0, paths * paths) + 1e-30) / energy;
        }
    }
    const double chance = 1 / d_model->snapshots;
    for (int round = 0; round < 6; ++round) {
        d_overlap = d_mixing.adjoint().lazyProduct(d_mixing);
        if (round == 0) {
            d_kept = d_overlap;
            d_kept.array() *= chance / (d_doubt.array() + d_doubt.transpose().array() + chance);
        }
        d_overlap -= d_kept;
        d_overlap.diagonal().setZero();
        if (d_overlap.cwiseAbs2().maxCoeff() < 1e-3 * chance)
            return;
        d_overlap.array() *= d_doubt.array() / (d_doubt.array() + d_doubt.transpose().array());
        d_work = d_mixing;
        add_product(d_mixing, d_work, d_overlap, operand::plain, -1);
        for (int j = 0; j < r; ++j)
            make_unit(d_mixing.col(j));
    }
}

void separation::finish()
{
    const int r = rank();
    set_product(d_signatures.leftCols(r), d_model->signal.leftCols(r), d_mixing);

    // The waveforms' covariance is the inverse of T^H T.
    d_overlap = d_mixing.adjoint().lazyProduct(d_mixing);
    d_overlap.diagonal().array() += 1e-4;
    d_work.setIdentity(r, r);
    if (cholesky(d_overlap))
        whiten_rows(d_work, d_overlap);
    d_kept.resize(r, r);
    for (int j = 0; j < r; ++j) {
        const double variance = d_work.row(j).squaredNorm();
        const double mean_power = d_signatures.col(j).squaredNorm() / d_array->elements();
        d_emitters[j].power = variance * mean_power;
        d_emitters[j].signature = d_signatures.col(j) / std::sqrt(mean_power);
        d_kept.col(j) = d_mixing.col(j).array() * (variance * d_model->snr.head(r).array()).sqrt();
    }
    make_combiners(d_kept, d_work);
    for (int j = 0; j < r; ++j) {
        resolved_emitter& emitter = d_emitters[j];
        emitter.weights.resize(d_array->size());
        set_product(emitter.weights, d_model->filters.leftCols(r), d_kept.col(j));
        emitter.weights /= emitter.signature.dot(emitter.weights);
    }
}

} // namespace gr::subspace
