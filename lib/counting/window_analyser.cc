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

bool has_dimensions(const band_state& band) { return band.model.whitener.rows() > 0; }

double window_snapshots(const measured_window& window, const band_state& band)
{
    return window.frame_length() * static_cast<double>(window.usable.size()) / band.model.colour;
}

//! Groups the frames, and sets the bounds anew if that or the model has changed.
void prepare_tests(const measured_window& window, const analysis_rules& rules, band_state& band)
{
    const int n = band.model.whitener.rows();
    const frame_grouping grouping(window, n, band.model.colour, band.remove_dc);
    if (grouping.groups != band.grouping.groups || grouping.snapshots != band.grouping.snapshots) {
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
      d_covariances(frames + 1), d_results(frames + 1), d_floors(frames + 1), d_pooled_result(n)
{
    for (solver_space& space : d_spaces)
        space.values.resize(static_cast<std::size_t>(widest_batch) * n);
}

void window_analyser::analyse(const sample_window& samples, const analysis_rules& rules,
                              band_state& band, noise_reference* learning)
{
    const measured_window& window = d_meter.measure(samples, band.remove_dc, band.meter);
    const bool has_data = !window.usable.empty();
    if (has_data && band.watch.is_due(d_meter, window_snapshots(window, band))) {
        refit(window, rules, band);
    } else if (has_data && has_dimensions(band)) {
        // The noise can change its colour, and so its false alarms, at the same covariance.
        solve_groups(window, rules, band);
        if (typical_dimension(band.grouping.groups) != band.typical_dimension)
            refit(window, rules, band);
    }
    hand_out(window, rules, band);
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
    if (!window.usable.empty())
        refit(window, rules, band);
    hand_out(window, rules, band);
}

void window_analyser::hand_out(const measured_window& window, const analysis_rules& rules,
                               band_state& band)
{
    const bool has_data = !window.usable.empty();
    const bool solved = has_data && has_dimensions(band);
    if (solved && band.reference.snapshots > 0 && !rules.dimension)
        pool_steady_groups(window, rules, band);

    for (int index = 0; index < window.samples.frames; ++index) {
        frame_subspace& subspace = band.subspaces[index];
        subspace.usable = solved && window.frames[index].usable;
        if (!subspace.usable) {
            set_dimension(subspace, 0);
            subspace.statistic = 0;
        }
        const auto live = static_cast<int>(band.model.health.live.size());
        subspace.full =
            subspace.dimension > 0 && (subspace.dimension + 1 >= live || band.model.crowded);
        for (int i = 0; i < window.channels(); ++i)
            subspace.channels[i].state =
                has_data ? band.model.health.states[i] : channel_state::dead;
    }
    if (band.statistics.empty())
        return;
    report_statistics(window, band);
    band.signatures.update(window, solved ? band.typical_dimension : 0, band.statistics);
}

void window_analyser::refit(const measured_window& window, const analysis_rules& rules,
                            band_state& band)
{
    band.model = fit_receiver(window, band.remove_dc, rules.tolerance, band.reference, band.model);
    if (window.samples.channels != nullptr)
        band.watch.remember(d_meter, window_snapshots(window, band));
    band.grouping = {};
    if (has_dimensions(band)) {
        solve_groups(window, rules, band);
        band.typical_dimension = typical_dimension(band.grouping.groups);
    }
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
}

void window_analyser::solve_batch(int first, int count, const dimension_test& test,
                                  const analysis_rules& rules, const band_state& band,
                                  solver_space& space)
{
    const auto& kernels = simd::kernels<simd::eigen_kernels>();
    const simd::banded_map whitener = band.model.whitener.banded();
    void* const memory = space.kernel.reserve(kernels.batch_scratch_bytes(whitener.columns));
    std::array<const double*, widest_batch> matrices{};
    for (int k = 0; k < count; ++k)
        matrices[k] = reinterpret_cast<const double*>(d_covariances[first + k]->data());
    kernels.batch_values(matrices.data(), count, whitener, memory, space.values.data());

    std::array<int, widest_batch> dimensions{};
    std::array<double*, widest_batch> bases{};
    for (int k = 0; k < count; ++k) {
        const double* values = space.values.data() + static_cast<std::ptrdiff_t>(k) * whitener.rows;
        const dimension_test::verdict verdict = test.apply(values);
        frame_subspace& result = *d_results[first + k];
        dimensions[k] = std::min(rules.dimension.value_or(verdict.dimension), whitener.rows);
        set_dimension(result, dimensions[k]);
        result.statistic = band.burst_test.apply(values).statistic;
        d_floors[first + k] = verdict.floor;
        bases[k] = reinterpret_cast<double*>(result.basis.data());
    }
    kernels.batch_bases(dimensions.data(), count, band.model.colourer.banded(), memory,
                        bases.data());
}

// Under known noise the frames together see what is too weak for any one of them. Frames with a
// burst keep their own subspace, so the 1/2 rule still outvotes it.
void window_analyser::pool_steady_groups(const measured_window& window, const analysis_rules& rules,
                                         band_state& band)
{
    const frame_grouping& grouping = band.grouping;
    const int typical = typical_dimension(grouping.groups);
    const int slot = grouping.groups;
    d_sums[slot].setZero(window.channels(), window.channels());
    int steady = 0;
    for (int group = 0; group < grouping.groups; ++group) {
        if (d_results[group]->dimension <= typical) {
            d_sums[slot] += *d_covariances[group] * (1 / d_floors[group]);
            ++steady;
        }
    }
    d_covariances[slot] = &d_sums[slot];
    d_results[slot] = &d_pooled_result;
    solve_batch(slot, 1,
                dimension_test::calibrated(band.model.whitener.rows(), steady * grouping.snapshots,
                                           band.reference.snapshots, rules.edges),
                rules, band, d_spaces[0]);
    for (const int index : window.usable)
        if (band.subspaces[index].dimension <= typical)
            copy_basis(d_pooled_result, band.subspaces[index]);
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

void window_analyser::report_statistics(const measured_window& window, band_state& band) const
{
    const frame_grouping& grouping = band.grouping;
    const int frames = window.samples.frames;
    const int frames_each = band.statistics.size() == 1 ? frames : 1;
    for (int first = 0, seen = 0, group = 0; first < frames; first += frames_each) {
        frame_statistics& statistics = band.statistics[first];
        statistics.covariance.setZero();
        double usable = 0;
        double floors = 0;
        for (int index = first; index < first + frames_each; ++index) {
            if (!band.subspaces[index].usable)
                continue;
            if (seen++ == grouping.first(group + 1))
                ++group;
            const measured_frame& frame = window.frames[index];
            as_reals(statistics.covariance) +=
                as_reals(frame.pulsed ? frame.unclipped : frame.covariance);
            floors += d_floors[group];
            ++usable;
        }
        statistics.snapshots = usable * grouping.frame_snapshots;
        if (usable == 0) {
            statistics.noise.setZero();
            continue;
        }
        as_reals(statistics.covariance) *= 1 / usable;
        as_reals(statistics.noise) = as_reals(band.model.noise) * (floors / usable);
        for (int i = 0; i < window.channels(); ++i) {
            if (band.model.noise(i, i) == 0.0) {
                statistics.covariance.row(i).setZero();
                statistics.covariance.col(i).setZero();
            }
        }
    }
}

} // namespace gr::subspace
