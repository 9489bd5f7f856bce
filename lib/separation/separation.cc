// SPDX-License-Identifier: GPL-3.0-or-later
#include "separation.h"

#include "bearings/direction_finder.h"

namespace gr::subspace {

namespace {

//! An emitter far above the others is mostly noise to them, and its lesser paths cost much time.
constexpr int paths_of_a_jammer = 3;
constexpr double jammer_ratio = 100;

//! Independent waveforms' columns overlap far less than this.
constexpr double largest_overlap = 0.4;

} // namespace

std::vector<resolved_emitter>& separation::run(const noise_model& model, manifold* array)
{
    d_model = &model;
    d_array = array;
    d_emitters.resize(rank());
    if (rank() == 0)
        return d_emitters;
    for (int j = 0; j < (array != nullptr ? trained() : rank()); ++j) {
        d_emitters[j].way.paths.clear();
        d_emitters[j].calibration = {};
    }
    d_mixing.start(model, true);
    const bool searched = array == nullptr || explain();
    d_mixing.finish(d_emitters);
    d_memory.remember(d_emitters, trained(), searched);
    if (array != nullptr && model.heard.ghost_count > 0)
        straighten();
    return d_emitters;
}

// Returns whether it had to search for the paths.
bool separation::explain()
{
    d_others.resize(d_array->size(), rank() - 1 + d_model->heard.ghost_count);
    d_absorbed.resize(rank());
    d_bends.setZero(d_array->size(), rank());
    const frame_statistics& heard = d_model->heard;
    d_thermal = heard.noise.diagonal().real() -
                heard.ghosts.leftCols(heard.ghost_count).cwiseAbs2().rowwise().sum();
    d_powers = d_model->signal.leftCols(rank()).cwiseAbs2().rowwise().sum();
    undo_gains(d_thermal, d_powers, d_array->elements(), d_equaliser);
    const bool followed = follow();
    if (!followed) {
        d_most_paths = max_paths;
        solve_afresh(true);
        if (two_share_their_paths()) {
            d_most_paths = 1;
            solve_afresh(false);
        }
    }
    polish_jointly();
    d_mixing.decorrelate();

    calibration_evidence evidence;
    for (int j = trained(); j < rank(); ++j) {
        d_emitters[j].calibration = {};
        if (!d_emitters[j].has_bearing())
            continue;
        const auto signature = gather(j, 0).col(j);
        evidence += d_emitters[j].calibration = calibration_evidence(
            d_emitters[j].way, signature, d_others, *d_array, sampling(j), d_absorbed(j));
    }
    // A geometry that the signatures speak against has no say in them.
    if (judge_calibration(evidence.nats(), false) == distrust::phases_misfit) {
        d_mixing.revert();
        d_bends.setZero();
    }
    return !followed;
}

double separation::sampling(int j)
{
    // On two antennas what passes for noise may be a second emitter, which does not average out.
    double variance = rank() == 1 && d_array->elements() == 2 ? 1 / d_model->snr(0) : 0;
    for (int i = 0; i < rank(); ++i)
        variance += std::norm(d_mixing.column(j)(i)) *
                    sampling_variance(d_model->snr(i), d_model->heard.snapshots);
    return variance;
}

const cmatrix& separation::equalised_signatures()
{
    return d_signatures = d_equaliser.asDiagonal() * d_mixing.signatures();
}

// Puts in d_others what may leak into emitter j, which the first `left_out` emitters cannot.
// Returns all signatures.
const cmatrix& separation::gather(int j, int left_out)
{
    const cmatrix& signatures = equalised_signatures();
    const double chance = 1 / d_model->heard.snapshots;
    d_scales.resize(rank());
    int others = 0;
    for (int k = 0; k < rank(); ++k) {
        d_scales(k) = k < left_out ? 0 : std::sqrt(std::min(1.0, d_mixing.doubt(j, k) + chance));
        if (k != j)
            d_others.col(others++) = signatures.col(k) * d_scales(k);
    }
    // A ghost leaks by the ratio of their powers, so it hardly touches its parent's signature.
    const double energy = signatures.col(j).squaredNorm() * d_model->noise_power;
    for (int k = 0; k < d_model->heard.ghost_count; ++k) {
        const auto ghost = d_model->heard.ghosts.col(k);
        d_others.col(others++) =
            d_equaliser.asDiagonal() * ghost *
            (std::min(1.0, ghost.squaredNorm() / energy) / std::sqrt(d_model->noise_power));
    }
    return signatures;
}

void separation::pose(int j, int left_out)
{
    d_fit.pose(*d_array, gather(j, left_out).col(j), d_others, sampling(j));
}

// Takes out of emitter j what its fit puts down to the others.
void separation::absorb(int j)
{
    const bearing& way = d_emitters[j].way;
    const auto paths = static_cast<double>(way.paths.size());
    d_absorbed(j) = d_fit.absorbed();
    if (paths == 0)
        return;
    d_mixing.set_error(j, way.epsilon * paths * paths); // each path can hide a leak
    for (int k = 0; k < rank(); ++k)
        if (k != j)
            d_mixing.column(j) -= d_scales(k) * d_fit.leak(k < j ? k : k - 1) * d_mixing.column(k);
    d_bends.col(j).setZero();
    for (int k = rank() - 1; k < d_others.cols(); ++k)
        d_bends.col(j) += d_fit.leak(k) * d_others.col(k);
    d_bends.col(j).array() /= d_equaliser.array().max(1e-30);
    d_bends.col(j) /= d_mixing.column(j).norm();
    make_unit(d_mixing.column(j));
}

// A signature's part along a strong ghost is in doubt. The weights null it, but the power shows it.
void separation::straighten()
{
    for (int j = trained(); j < rank(); ++j) {
        resolved_emitter& emitter = d_emitters[j];
        emitter.signature = emitter.signature * std::sqrt(emitter.power) - d_bends.col(j);
        emitter.power = emitter.signature.squaredNorm() / d_array->elements();
        emitter.signature /= std::sqrt(emitter.power);
        emitter.weights /= emitter.signature.dot(emitter.weights);
    }
}

bool separation::overpowers(int j) const
{
    return d_mixing.energy(j) > jammer_ratio * d_model->snr(rank() - 1);
}

void separation::search(int j)
{
    int unknown_leaks = 0;
    for (int k = 0; k < rank(); ++k)
        unknown_leaks += k != j && (d_mixing.doubt(j, k) == 1 || overpowers(k));
    const int most_paths = std::min({ room_for_paths(*d_array, unknown_leaks), d_most_paths,
                                      overpowers(j) ? paths_of_a_jammer : max_paths });
    d_before = d_mixing.column(j);
    for (const int left_out : { 0, j }) {
        d_mixing.column(j) = d_before;
        pose(j, left_out);
        d_search.run(d_fit, most_paths, d_emitters[j].way);
        absorb(j);
        // A fit that leans on the earlier emitters has found one of them again. Their waveforms are
        // independent of this one, so it has to do without them.
        if (d_mixing.columns().leftCols(j).adjoint().lazyProduct(d_mixing.column(j)).squaredNorm() <
            largest_overlap)
            return;
    }
}

void separation::refit(int j)
{
    pose(j);
    d_search.follow(d_fit, d_emitters[j].way);
    absorb(j);
}

void separation::solve_afresh(bool with_waveforms)
{
    d_mixing.start(*d_model, with_waveforms);
    d_found = d_mixing.columns();
    int unknown = 0;
    for (int j = trained(); j < rank(); ++j) {
        search(j);
        // The unknown columns still to be explained give way to the one just found.
        d_found.col(j) = d_mixing.column(j);
        orthonormalise(d_found, j);
        for (int k = j + 1; k < rank(); ++k) {
            d_found.col(k) = d_mixing.column(k);
            orthonormalise(d_found, k);
            if (d_mixing.doubt(j, k) == 1) {
                d_mixing.column(k) = d_found.col(k);
                ++unknown;
            }
        }
    }
    if (unknown == 0)
        return;

    // The first fits had mixtures for targets and for noise.
    d_mixing.decorrelate();
    for (int j = trained(); j < rank(); ++j) {
        const bearing& way = d_emitters[j].way;
        if (!way.paths.empty() && ((way.clean && way.paths.size() == 1) || j == rank() - 1 ||
                                   (overpowers(j) && way.evidence < 0)))
            refit(j);
        else
            search(j);
    }
}

// Then they are mixtures of two sources with one path each.
bool separation::two_share_their_paths() const
{
    constexpr double same_path = 0.15; // beams
    for (int j = 1; j < rank(); ++j)
        for (int k = 0; k < j; ++k) {
            int shared = 0;
            for (const atom& first : d_emitters[j].way.paths)
                for (const atom& second : d_emitters[k].way.paths)
                    shared += d_array->beams_between(first.direction, second.direction) < same_path;
            if (shared > 1)
                return true;
        }
    return false;
}

// Refits known emitters. False if they are not those of the window, give or take a drift.
bool separation::follow()
{
    if (!d_memory.recall(*d_model, d_mixing, d_emitters))
        return false;
    int known = trained();
    for (; known < rank() && d_emitters[known].has_bearing(); ++known)
        d_mixing.set_error(known, d_emitters[known].way.epsilon);
    d_mixing.decorrelate();
    for (int j = trained(); j < known; ++j) {
        refit(j);
        if (!d_memory.still_holds(j, d_emitters[j].way))
            return false;
    }
    return true;
}

// With few snapshots, close sources gain from being fitted together: weighted subspace fitting,
// which does as well as maximum likelihood. Emitters off the manifold stay in the noise.
void separation::polish_jointly()
{
    constexpr double worth_it = 1e-3;  // sampling error of the weakest signature, as a share
    constexpr double on_manifold = 10; // its error over that of sampling
    const double snapshots = d_model->heard.snapshots;
    const double weakest = d_model->snr(rank() - 1);
    if (d_array->elements() * sampling_variance(weakest, snapshots) < worth_it * weakest)
        return;
    d_joint.clear();
    d_joint_paths.clear();
    int others = 0;
    const cmatrix& signatures = equalised_signatures();
    for (int j = 0; j < rank(); ++j) {
        const bearing& way = d_emitters[j].way;
        if (way.paths.empty() || way.paths.size() > 2 || way.epsilon * snapshots > on_manifold) {
            if (others == d_others.cols())
                return;
            d_others.col(others++) = signatures.col(j);
            continue;
        }
        d_joint.push_back(j);
        d_joint_paths.insert(d_joint_paths.end(), way.paths.begin(), way.paths.end());
    }
    const auto members = static_cast<int>(d_joint.size());
    if (members < 2 || static_cast<double>(others + d_joint_paths.size()) >= d_array->elements() ||
        d_model->heard.ghost_count > 0)
        return;

    const auto snr = d_model->snr.head(rank()).array();
    for (int i = 0; i < members; ++i) {
        d_found.col(i) = d_mixing.column(d_joint[i]);
        orthonormalise(d_found, i);
    }
    for (int i = 0; i < members; ++i)
        d_found.col(i).array() *= (snr / (snr + 1)).sqrt();
    d_targets.resize(d_array->size(), members);
    set_product(d_targets, d_model->signal.leftCols(rank()), d_found.leftCols(members));
    d_targets.array().colwise() *= d_equaliser.array();
    d_fit.pose(*d_array, d_targets, d_others.leftCols(others), 1 / snapshots);
    d_fit.place(d_joint_paths, 0);
    d_fit.refine();
    d_joint_paths = d_fit.paths();

    auto next = d_joint_paths.begin();
    for (const int j : d_joint) {
        bearing& way = d_emitters[j].way;
        for (atom& path : way.paths)
            path.direction = next++->direction;
        pose(j);
        d_fit.place(way.paths, way.epsilon);
        path_search::describe(d_fit, way);
        absorb(j);
    }
}

} // namespace gr::subspace
