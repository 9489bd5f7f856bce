// SPDX-License-Identifier: GPL-3.0-or-later
#include "receiver_tracker.h"

#include "common/dense.h"
#include "echoes.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace gr::subspace {
namespace {

constexpr std::size_t most_scenes = 24;

// In windows. The first is short, because the window that showed a change may straddle it.
constexpr int first_lifetime = 8;
constexpr int lifetime_growth = 64;
constexpr int longest_lifetime = 1024;
//! For all of a scene's emitters to be back. A fit without some of them would lose the scene.
constexpr int longest_wait = 64;

constexpr double colour_scatter = 0.1; //!< of its logarithm, from one fit to the next

double log_determinant(const cmatrix& factor)
{
    return 2 * factor.diagonal().real().array().log().sum();
}

//! Of the product of two Hermitian matrices.
double trace_of(const cmatrix& a, const cmatrix& b) { return as_reals(a).dot(as_reals(b)); }

double snapshots_of(const measured_window& window, const receiver_model& model)
{
    return window.frame_length() * static_cast<double>(window.usable.size()) / model.colour;
}

//! What it takes before a window for the latest echo to overlap well with its parent.
std::size_t history_length(const measured_window& window)
{
    const std::size_t length = window.samples.length;
    const bool long_enough = length >= 3 * latest_echo / 2 || window.samples.channels == nullptr;
    return long_enough ? 0 : std::min<std::size_t>(latest_echo, excerpt::longest - length);
}

} // namespace

void receiver_tracker::follow(const window_meter& meter, const fit_conditions& conditions,
                              scene_workspace& work)
{
    const measured_window& window = meter.window();
    const bool steady = is_steady(meter);
    if (!steady) {
        work.typical.choose(window, meter.factor());
        remember(meter, work);
    }
    d_just_fitted = false;
    if (!steady && !recall(window, work)) {
        fit(window, conditions, work, false);
    } else if (known_scene& scene = d_scenes.front();
               ++scene.age >= scene.lifetime + (d_partial ? longest_wait : 0)) {
        // An echo may be later than a window is long, so a fit that can wait gets a history.
        const auto wanted = static_cast<Eigen::Index>(history_wanted(window));
        if (d_held >= wanted ||
            scene.age > scene.lifetime + 2 * latest_echo / window.frame_length()) {
            if (steady)
                work.typical.choose(window, meter.factor());
            fit(window, conditions, work, true);
        }
    }
    record(window);
}

bool receiver_tracker::reconsider(int dimension, const window_meter& meter,
                                  const fit_conditions& conditions, scene_workspace& work)
{
    const bool doubted = !d_just_fitted && dimension > d_scenes.front().dimension;
    if (doubted) {
        d_held = 0; // it holds this window already
        work.typical.choose(meter.window(), meter.factor());
        const auto traits = [&] { return std::pair(model().dimensions, model().emitters()); };
        const auto before = traits();
        const double colour = model().colour;
        const int lifetime = std::exchange(d_scenes.front().lifetime, 0);
        fit(meter.window(), conditions, work, true);
        // If it was only chance, the new fit needs no early check.
        if (traits() == before && std::abs(std::log(model().colour / colour)) < colour_scatter)
            d_scenes.front().lifetime = lifetime;
    }
    known_scene& scene = d_scenes.front();
    scene.dimension = std::max({ dimension, scene.dimension, model().emitters() });
    return doubted;
}

void receiver_tracker::forget()
{
    d_scenes.assign(1, {});
    d_inverse.resize(0, 0);
}

// The sphericity of the new covariance, whitened by the old one, which a common gain leaves at 0.
bool receiver_tracker::is_steady(const window_meter& meter) const
{
    constexpr double harmless = 0.04; // an emitter at the edge of detection adds 0.1
    if (d_inverse.size() == 0)
        return false;
    const auto n = static_cast<double>(d_inverse.rows());
    const double change = n * std::log(trace_of(d_inverse, meter.factored()) / n) -
                          (log_determinant(meter.factor()) - d_log_determinant);
    const double chance = (1 / snapshots_of(meter.window(), model()) + 1 / d_snapshots) / 2;
    return change < harmless + chance * (1.1 * n * n + 6 * n);
}

void receiver_tracker::remember(const window_meter& meter, const scene_workspace& work)
{
    d_inverse = work.typical.inverse;
    d_log_determinant = log_determinant(meter.factor());
    d_snapshots = snapshots_of(meter.window(), model());
}

//! Brings to the front a scene whose subspace holds this window's, with no emitter much stronger.
//! One that has neither ghosts nor doubts also serves for some of its emitters alone.
bool receiver_tracker::recall(const measured_window& window, scene_workspace& work)
{
    const channel_health& health = model().health;
    if (health.states.empty())
        return false;
    check_channels(window, work.typical, health, health.tally(channel_state::clipping) > 0,
                   work.health);
    if (work.health.states != health.states)
        return false;
    if (health.live.size() < 2)
        return true;

    const cmatrix& covariance = work.typical.pooled;
    const cmatrix& forward = model().thermal.forward;
    work.half.resizeLike(forward);
    work.whitened.resize(forward.rows(), forward.rows());
    set_product(work.half, forward, covariance);
    set_product(work.whitened, work.half, forward, operand::adjoint);
    work.eigen.compute(work.whitened);
    const dimension_test::verdict seen = model().scene_test.apply(work.eigen.values().data());

    const auto serves = [&](const known_scene& scene) {
        constexpr double harmless_leak = 0.2; // of the noise in one dimension
        const receiver_model& known = scene.model;
        // Scenes are told apart against the receiver's noise, so that must be the same.
        if (known.health.states != health.states ||
            !known.thermal.backward.isApprox(model().thermal.backward, 0.02))
            return false;
        const bool plain =
            known.ghosts.cols() == 0 && known.narrow == 0 && !known.crowded && known.hidden <= 1;
        if (plain ? known.dimensions < seen.dimension : known.dimensions != seen.dimension)
            return false;
        const auto rest = static_cast<double>(forward.rows() - known.dimensions);
        const double by_chance = 8 * rest * known.dimensions / d_snapshots;
        return trace_of(known.noise_filter, covariance) <
                   seen.floor * (rest + harmless_leak + by_chance) &&
               trace_of(known.signal_filter, covariance) <= seen.floor * (2 * known.dimensions + 1);
    };
    const auto found = std::find_if(d_scenes.begin(), d_scenes.end(), serves);
    if (found == d_scenes.end())
        return false;
    d_partial = seen.dimension < found->model.dimensions;
    std::rotate(d_scenes.begin(), found, found + 1);
    return true;
}

void receiver_tracker::fit(const measured_window& window, const fit_conditions& conditions,
                           scene_workspace& work, bool replaces)
{
    check_channels(window, work.typical, model().health, true, work.health);
    known_scene scene{ fit_receiver({ window, work.typical, d_history.rightCols(d_held) },
                                    work.health, conditions, model()) };
    scene.lifetime = std::clamp(replaces ? lifetime_growth * d_scenes.front().lifetime : 0,
                                first_lifetime, longest_lifetime);
    if (d_held == 0 && scene.model.emitters() > 1 && history_length(window) > 0 &&
        (!replaces || d_scenes.front().lifetime == 0))
        scene.lifetime = 1; // one of them may be an echo from before this window

    if (replaces)
        d_scenes.erase(d_scenes.begin());
    else if (d_scenes.size() == most_scenes)
        d_scenes.pop_back();
    d_scenes.insert(d_scenes.begin(), std::move(scene));
    d_just_fitted = true;
    d_partial = false;
}

std::size_t receiver_tracker::history_wanted(const measured_window& window) const
{
    return model().dimensions < 2 ? 0 : history_length(window);
}

void receiver_tracker::record(const measured_window& window)
{
    const known_scene& scene = d_scenes.front();
    const auto wanted = static_cast<Eigen::Index>(history_wanted(window));
    const auto length = static_cast<Eigen::Index>(window.samples.length);
    if (wanted == 0 || scene.age + 1 < scene.lifetime ||
        static_cast<int>(window.usable.size()) < window.samples.frames) {
        d_held = 0;
        return;
    }
    if (d_history.cols() != wanted) {
        d_history.resize(window.channels(), wanted);
        d_held = 0;
    }
    const Eigen::Index fresh = std::min(length, wanted);
    d_held = std::min(d_held + fresh, wanted);
    for (int i = 0; i < window.channels(); ++i) {
        sample* const row = d_history.row(i).data();
        std::copy(row + fresh, row + wanted, row);
        std::copy_n(window.samples.channels[i] + window.samples.offset + length - fresh, fresh,
                    row + wanted - fresh);
    }
}

} // namespace gr::subspace
