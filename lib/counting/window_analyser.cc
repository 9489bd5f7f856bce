// SPDX-License-Identifier: GPL-3.0-or-later
#include "window_analyser.h"

#include "common/dense.h"
#include "simd/dispatch.h"

#include <algorithm>
#include <array>

namespace gr::subspace {
namespace {

constexpr int widest_batch = 8;

//! For a burst in any one frame: chance alone passes it in about 1e-5 of them.
constexpr double burst_quantile = 2.7;

constexpr double usual_quantile = -0.6; // one frame in ten

//! The 1/2 rule outvotes a chance dimension in one frame of ten, but only among many frames.
double frame_quantile(int groups) { return usual_quantile + 2.0 / (groups * groups); }

void set_dimension(frame_subspace& subspace, int dimension)
{
    if (dimension < subspace.dimension)
        subspace.basis.middleCols(dimension, subspace.dimension - dimension).setZero();
    subspace.dimension = dimension;
}

void copy_basis(const frame_subspace& from, frame_subspace& to)
{
    set_dimension(to, from.dimension);
    to.basis.leftCols(from.dimension) = from.basis.leftCols(from.dimension);
}

bool has_dimensions(const band_state& band) { return band.receiver.model().whitener.rows() > 0; }

//! Groups the frames, and sets the bounds anew if that or the model has changed.
void prepare_tests(const measured_window& window, const analysis_rules& rules, band_state& band)
{
    const receiver_model& model = band.receiver.model();
    const int n = model.whitener.rows() + (model.floor > 0 ? 1 : 0);
    const frame_grouping grouping(window, n, model.colour, band.remove_dc);
    if (grouping.groups != band.grouping.groups || grouping.snapshots != band.grouping.snapshots ||
        n != band.tested_dimensions || rules.tolerance != band.tolerance) {
        band.tested_dimensions = n;
        band.tolerance = rules.tolerance;
        // Longer frames would only resolve flaws in the receiver's noise, and a whole window that
        // is shorter cannot resolve them.
        const double resolving = 64.0 * window.channels();
        const double tolerance = std::pow(
            rules.tolerance, std::min(grouping.snapshots * grouping.groups / resolving, 1.0));
        band.frame_test = dimension_test::tracy_widom(n, grouping.snapshots,
                                                      frame_quantile(grouping.groups), tolerance);
        const double snapshots = std::min(grouping.snapshots, resolving);
        if (grouping.snapshots > resolving)
            band.frame_test.raise_to(
                dimension_test::tracy_widom(n, resolving, usual_quantile, tolerance));
        band.burst_test =
            dimension_test::tracy_widom(n, snapshots, burst_quantile, rules.tolerance);
    }
    band.grouping = grouping;
}

} // namespace

band_state::band_state(int n, int frames, bool removes_dc)
    : remove_dc(removes_dc), meter(n), subspaces(frames, frame_subspace(n))
{
}

window_analyser::window_analyser(int n, int frames, worker_pool& pool)
    : d_pool(pool), d_meter(n, frames, pool), d_spaces(pool.size()), d_sums(frames + 1),
      d_covariances(frames + 1), d_results(frames + 1), d_floors(frames + 1),
      d_sure_dimensions(frames + 1), d_pooled_result(n)
{
    for (solver_space& space : d_spaces)
        space.values.resize(static_cast<std::size_t>(widest_batch) * n);
}

void window_analyser::analyse(const sample_window& samples, const analysis_rules& rules,
                              band_state& band, noise_reference* learning)
{
    const measured_window& window = d_meter.measure(samples, band.remove_dc, band.meter);
    const bool has_data = !window.usable.empty();
    solve_window(window, rules, band);
    hand_out(window, band);
    if (learning != nullptr && has_data && has_dimensions(band)) {
        const double snapshots = band.grouping.frame_snapshots * band.grouping.usable_frames;
        if (learning->snapshots == 0)
            learning->sum.setZero(window.channels(), window.channels());
        learning->sum += snapshots * window.pooled;
        learning->snapshots += snapshots;
    }
}

void window_analyser::analyse(const cmatrix& covariance, std::size_t snapshots,
                              const analysis_rules& rules, band_state& band)
{
    const measured_window& window = d_meter.adopt(covariance, snapshots);
    solve_window(window, rules, band);
    hand_out(window, band);
}

void window_analyser::solve_window(const measured_window& window, const analysis_rules& rules,
                                   band_state& band)
{
    band.typical_dimension = 0;
    if (window.usable.empty())
        return;
    const fit_conditions conditions{ band.remove_dc, rules.tolerance, band.reference };
    band.receiver.follow(d_meter, conditions, d_scene);
    if (has_dimensions(band))
        solve_groups(window, rules, band);
    if (band.receiver.reconsider(band.typical_dimension, d_meter, conditions, d_scene) &&
        has_dimensions(band))
        solve_groups(window, rules, band);

    const receiver_model& model = band.receiver.model();
    if (!has_dimensions(band) || rules.dimension)
        return;
    // Narrow emitters differ only from frame to frame. And under known noise, the frames together
    // see what is too weak for any one of them.
    if (band.typical_dimension < model.narrow)
        pool_groups(window, 1, model.narrow, false, rules, band);
    else if (band.reference.snapshots > 0 && model.floor == 0)
        pool_groups(window, 0, band.typical_dimension, true, rules, band);
}

void window_analyser::hand_out(const measured_window& window, band_state& band)
{
    const bool has_data = !window.usable.empty();
    const bool solved = has_data && has_dimensions(band);
    const receiver_model& model = band.receiver.model();
    // One antenna that hears far more than all the others has something on the air.
    const bool alone = has_data && !solved && model.health.tally(channel_state::deaf) > 0;
    const double hidden = alone ? 2 : model.hidden > 1 ? model.hidden : 0;
    band.overloaded = has_data && model.health.overloaded();

    for (int index = 0; index < window.samples.frames; ++index) {
        frame_subspace& subspace = band.subspaces[index];
        subspace.usable = (solved || alone) && window.frames[index].usable;
        if (!subspace.usable || alone) {
            set_dimension(subspace, 0);
            subspace.statistic = 0;
        }
        if (subspace.usable)
            subspace.statistic = std::max(subspace.statistic, hidden);
        subspace.full = hidden > 0 ||
                        (model.crowded && subspace.dimension >= std::max(model.emitters() - 1, 1));
        for (int i = 0; i < window.channels(); ++i)
            subspace.channels[i].state = has_data                    ? model.health.states[i]
                                         : window.not_finite[i] != 0 ? channel_state::not_finite
                                                                     : channel_state::dead;
    }
    if (band.statistics.empty())
        return;
    if (solved)
        find_steady_frames(window, band);
    report_statistics(window, band);
    band.signatures.update(window, d_steady_frames, solved ? band.typical_dimension : 0,
                           band.statistics);
}

void window_analyser::solve_groups(const measured_window& window, const analysis_rules& rules,
                                   band_state& band)
{
    prepare_tests(window, rules, band);
    const frame_grouping& grouping = band.grouping;
    for (int group = 0; group < grouping.groups; ++group) {
        d_covariances[group] = &grouping.covariance(window, group, d_sums[group]);
        d_results[group] = &band.subspaces[window.usable[grouping.first(group)]];
    }
    const int batch = simd::kernels<simd::eigen_kernels>().batch;
    d_pool.for_each((grouping.groups + batch - 1) / batch, [&](int index, int worker) {
        solve_batch(index * batch, std::min(batch, grouping.groups - index * batch),
                    band.frame_test, rules, band, d_spaces[worker]);
    });
    for (int group = 0; grouping.groups < grouping.usable_frames && group < grouping.groups;
         ++group) {
        for (int m = grouping.first(group) + 1; m < grouping.first(group + 1); ++m) {
            copy_basis(*d_results[group], band.subspaces[window.usable[m]]);
            band.subspaces[window.usable[m]].statistic = d_results[group]->statistic;
        }
    }
    band.typical_dimension = typical_dimension(grouping.groups);
}

void window_analyser::solve_batch(int first, int count, const dimension_test& test,
                                  const analysis_rules& rules, const band_state& band,
                                  solver_space& space)
{
    const auto& kernels = simd::kernels<simd::eigen_kernels>();
    const receiver_model& model = band.receiver.model();
    const simd::banded_map whitener = model.whitener.banded();
    void* const memory = space.kernel.reserve(kernels.batch_scratch_bytes(whitener.columns));
    std::array<const double*, widest_batch> matrices{};
    for (int k = 0; k < count; ++k)
        matrices[k] = reinterpret_cast<const double*>(d_covariances[first + k]->data());
    kernels.batch_values(matrices.data(), count, whitener, memory, space.values.data());

    std::array<int, widest_batch> dimensions{};
    std::array<double*, widest_batch> bases{};
    for (int k = 0; k < count; ++k) {
        const double* values = space.values.data() + static_cast<std::ptrdiff_t>(k) * whitener.rows;
        if (model.floor > 0) { // it stands in for the eigenvalue of noise that the array lacks
            space.with_floor.assign(values, values + whitener.rows);
            space.with_floor.push_back(std::min(model.floor, space.with_floor.back()));
            values = space.with_floor.data();
        }
        const dimension_test::verdict verdict = test.apply(values);
        frame_subspace& result = *d_results[first + k];
        dimensions[k] = std::min(rules.dimension.value_or(verdict.dimension), whitener.rows);
        set_dimension(result, dimensions[k]);
        const dimension_test::verdict sure = band.burst_test.apply(values);
        result.statistic = sure.statistic;
        d_sure_dimensions[first + k] = std::min(sure.dimension, dimensions[k]);
        d_floors[first + k] = verdict.floor;
        bases[k] = reinterpret_cast<double*>(result.basis.data());
    }
    kernels.batch_bases(dimensions.data(), count, model.colourer.banded(), memory, bases.data());
}

//! Frames whose dimension is from `lowest` to `highest` get the subspace of their sum. Those with a
//! burst keep their own, so the 1/2 rule still outvotes it.
void window_analyser::pool_groups(const measured_window& window, int lowest, int highest,
                                  bool calibrated, const analysis_rules& rules, band_state& band)
{
    const frame_grouping& grouping = band.grouping;
    const auto joins = [&](const frame_subspace& frame) {
        return frame.dimension >= lowest && frame.dimension <= highest;
    };
    const int slot = grouping.groups;
    d_sums[slot].setZero(window.channels(), window.channels());
    int steady = 0;
    for (int group = 0; group < grouping.groups; ++group) {
        if (joins(*d_results[group])) {
            d_sums[slot] += *d_covariances[group] * (1 / d_floors[group]);
            ++steady;
        }
    }
    if (steady == 0)
        return;
    d_covariances[slot] = &d_sums[slot];
    d_results[slot] = &d_pooled_result;
    solve_batch(slot, 1,
                calibrated ? dimension_test::calibrated(band.tested_dimensions,
                                                        steady * grouping.snapshots,
                                                        band.reference.snapshots, rules.edges)
                           : band.frame_test,
                rules, band, d_spaces[0]);
    if (!calibrated)
        set_dimension(d_pooled_result, std::min(d_pooled_result.dimension, highest));
    for (const int index : window.usable)
        if (joins(band.subspaces[index]))
            copy_basis(d_pooled_result, band.subspaces[index]);
    band.typical_dimension = typical_dimension(grouping.groups);
}

//! The upper median.
int window_analyser::typical_dimension(int groups)
{
    d_dimensions.resize(groups);
    for (int group = 0; group < groups; ++group)
        d_dimensions[group] = d_results[group]->dimension;
    std::nth_element(d_dimensions.begin(), d_dimensions.begin() + groups / 2, d_dimensions.end());
    return d_dimensions[groups / 2];
}

//! A frame holds a burst if it is pulsed or surely has more dimensions than most, unless most do.
void window_analyser::find_steady_frames(const measured_window& window, const band_state& band)
{
    const frame_grouping& grouping = band.grouping;
    d_steady_frames.clear();
    for (int group = 0; group < grouping.groups; ++group)
        for (int m = grouping.first(group); m < grouping.first(group + 1); ++m)
            if (d_sure_dimensions[group] <= band.typical_dimension &&
                !window.frames[window.usable[m]].pulsed)
                d_steady_frames.push_back(window.usable[m]);
    if (2 * d_steady_frames.size() < window.usable.size())
        d_steady_frames = window.usable;
}

void window_analyser::report_statistics(const measured_window& window, band_state& band) const
{
    const frame_grouping& grouping = band.grouping;
    const receiver_model& model = band.receiver.model();
    const int frames = window.samples.frames;
    const int frames_each = band.statistics.size() == 1 ? frames : 1;
    auto next_steady = d_steady_frames.begin();
    for (int first = 0, seen = 0, group = 0; first < frames; first += frames_each) {
        frame_statistics& statistics = band.statistics[first];
        statistics.covariance.setZero();
        statistics.steady.setZero();
        double usable = 0;
        double floors = 0;
        double steady = 0;
        double steady_floors = 0;
        for (int index = first; index < first + frames_each; ++index) {
            if (!band.subspaces[index].usable || !has_dimensions(band))
                continue;
            if (seen++ == grouping.first(group + 1))
                ++group;
            const measured_frame& frame = window.frames[index];
            const bool is_steady = next_steady != d_steady_frames.end() && *next_steady == index;
            as_reals(is_steady ? statistics.steady : statistics.covariance) +=
                as_reals(frame.pulsed ? frame.unclipped : frame.covariance);
            floors += d_floors[group];
            ++usable;
            if (is_steady) {
                steady_floors += d_floors[group];
                ++steady;
                ++next_steady;
            }
        }
        statistics.snapshots = usable * grouping.frame_snapshots;
        statistics.steady_snapshots = steady * grouping.frame_snapshots;
        statistics.ghost_count = statistics.echo_count = 0;
        if (usable == 0) {
            statistics.noise.setZero();
            continue;
        }
        as_reals(statistics.covariance) =
            (as_reals(statistics.covariance) + as_reals(statistics.steady)) * (1 / usable);
        as_reals(statistics.steady) *= steady_floors > 0 ? floors / steady_floors / usable : 0;
        as_reals(statistics.noise) = as_reals(model.noise) * (floors / usable);
        const Eigen::Index ghosts = std::min(model.ghosts.cols(), statistics.ghosts.cols());
        const Eigen::Index echoes = std::min(model.echo_parents.cols(), ghosts);
        statistics.ghosts.leftCols(ghosts) =
            model.ghosts.leftCols(ghosts) * std::sqrt(floors / usable);
        statistics.echo_parents.leftCols(echoes) =
            model.echo_parents.leftCols(echoes) * std::sqrt(floors / usable);
        statistics.ghost_count = static_cast<std::int32_t>(ghosts);
        statistics.echo_count = static_cast<std::int32_t>(echoes);
        for (int i = 0; i < window.channels(); ++i) {
            if (model.noise(i, i) != 0.0)
                continue;
            for (cmatrix* matrix : { &statistics.covariance, &statistics.steady }) {
                matrix->row(i).setZero();
                matrix->col(i).setZero();
            }
        }
    }
}

} // namespace gr::subspace
