// SPDX-License-Identifier: GPL-3.0-or-later
#include "window_meter.h"

#include "common/dense.h"
#include "common/loaded_inverse.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace gr::subspace {

window_meter::window_meter(int n, int frames, worker_pool& pool)
    : d_pool(pool), d_mean(n), d_wander(frames, n)
{
    for (int worker = 0; worker < pool.size(); ++worker)
        d_meters.emplace_back(n);
    d_window.frames.assign(frames, measured_frame(n));
    d_window.pooled.resize(n, n);
}

const measured_window& window_meter::measure(const sample_window& samples, bool remove_dc,
                                             meter_memory& memory)
{
    d_window.samples = samples;
    d_window.not_finite.assign(d_window.channels(), 0);
    measure_frames(memory);
    if (2 * static_cast<int>(d_window.usable.size()) <= samples.frames && replace_not_finite())
        measure_frames(memory);
    for (int attempt = 0; attempt < 2 && update(memory); ++attempt)
        measure_frames(memory);
    if (d_window.usable.empty())
        return d_window;

    for (const int index : d_window.usable)
        d_window.frames[index].dc = d_window.frames[index].mean;
    d_means_matter = !remove_dc || means_rotate();
    if (d_means_matter)
        restore_means(!remove_dc);
    return d_window;
}

const measured_window& window_meter::adopt(const cmatrix& covariance, std::size_t snapshots)
{
    d_window.samples = { nullptr, 0, snapshots, 1 };
    measured_frame& frame = d_window.frames[0];
    frame.covariance = covariance;
    d_window.not_finite.assign(d_window.channels(), 0);
    for (int i = 0; i < d_window.channels(); ++i) {
        if (!std::isfinite(std::norm(covariance(i, i)))) {
            d_window.not_finite[i] = 1;
            frame.covariance.row(i).setZero();
            frame.covariance.col(i).setZero();
        }
    }
    frame.power = frame.covariance.diagonal().real().sum();
    frame.usable = frame.power > 0 && frame.covariance.allFinite();
    d_window.usable.assign(frame.usable ? 1 : 0, 0);
    d_window.pooled = frame.covariance;
    factor_pooled();
    return d_window;
}

//! Puts zeros in the place of channels that spoil at least half of the frames, if two others do
//! not.
bool window_meter::replace_not_finite()
{
    sample_window& samples = d_window.samples;
    const int n = d_window.channels();
    for (int i = 0; i < n; ++i) {
        const auto spoilt = std::count_if(
            d_window.frames.begin(), d_window.frames.begin() + samples.frames,
            [&](const measured_frame& frame) { return !std::isfinite(std::norm(frame.mean(i))); });
        d_window.not_finite[i] = 2 * spoilt >= samples.frames ? 1 : 0;
    }
    const auto replaced = std::count(d_window.not_finite.begin(), d_window.not_finite.end(), 1);
    if (replaced == 0 || replaced > n - 2)
        return false;
    d_zeros.resize(samples.length);
    d_rows.resize(n);
    for (int i = 0; i < n; ++i)
        d_rows[i] =
            d_window.not_finite[i] != 0 ? d_zeros.data() : samples.channels[i] + samples.offset;
    samples.channels = d_rows.data();
    samples.offset = 0;
    return true;
}

void window_meter::measure_frames(const meter_memory& memory)
{
    d_pool.for_each(d_window.samples.frames, [&](int index, int worker) {
        d_meters[worker].measure(d_window.samples, index, memory, d_window.frames[index]);
    });
    d_window.usable.clear();
    for (int index = 0; index < d_window.samples.frames; ++index)
        if (d_window.frames[index].usable)
            d_window.usable.push_back(index);
    if (d_window.usable.empty())
        return;

    pool_frames();
    factor_pooled();
}

// Rounding can leave a noiseless covariance indefinite, and then it takes more loading.
void window_meter::factor_pooled()
{
    const double power = d_window.pooled.diagonal().real().sum();
    for (const double loading : { covariance_loading, 1e-5, 1.0 }) {
        d_loaded = d_window.pooled;
        d_loaded.diagonal().array() += loading * power;
        d_definite = loading == covariance_loading;
        if (cholesky(d_factor = d_loaded))
            return;
    }
}

void window_meter::pool_frames()
{
    d_window.pooled.setZero();
    d_mean.setZero();
    for (const int index : d_window.usable) {
        as_reals(d_window.pooled) += as_reals(d_window.frames[index].covariance);
        d_mean += d_window.frames[index].mean;
    }
    const double share = 1 / static_cast<double>(d_window.usable.size());
    as_reals(d_window.pooled) *= share;
    d_mean *= share;
}

//! Returns whether the window has to be measured again with what was learnt.
bool window_meter::update(meter_memory& memory)
{
    if (d_window.usable.empty()) {
        // The offset of a far stronger signal would swamp every later one.
        memory.dc.setZero();
        return std::exchange(memory.strong_dc, false);
    }
    const auto powers = d_loaded.diagonal().real().array();
    const bool strong_dc = (d_mean.array().abs2() > powers).any();
    const bool dc_was_used =
        memory.strong_dc ||
        std::any_of(d_window.usable.begin(), d_window.usable.end(),
                    [&](int index) { return d_window.frames[index].held_down; });
    // Under gain steps no one offset fits all frames, so it need not fit better than they agree.
    bool dc_moved = false;
    for (Eigen::Index i = 0; dc_was_used && i < d_mean.size(); ++i) {
        double wander = 0;
        for (const int index : d_window.usable)
            wander += std::norm(d_window.frames[index].mean(i) - d_mean(i));
        dc_moved =
            dc_moved || std::norm(d_mean(i) - cdouble(memory.dc(i))) >
                            0.1 * powers(i) + wander / static_cast<double>(d_window.usable.size());
    }
    const bool dc_misled = (strong_dc && !memory.strong_dc) || dc_moved;
    memory.dc = d_mean.cast<sample>();
    memory.strong_dc = strong_dc;

    // The least share of a channel's power that the other channels do not explain. Float sums err
    // by about 2e-7 of that power in each entry, which has to stay well under the noise.
    const double own_share =
        d_definite ? (d_factor.diagonal().real().array().square() / powers).minCoeff() : 0;
    const double needed = 6e-6 * std::sqrt(d_window.channels()) * (memory.precise ? 2 : 1);
    const bool was_precise = memory.precise;
    memory.precise = own_share < needed || !frame_meter::fits_float(powers.sum());
    return dc_misled || (own_share < needed && !was_precise);
}

// Gain steps and drift move a DC offset along a line, while a carrier takes it round a circle.
bool window_meter::means_rotate()
{
    const auto frames = static_cast<int>(d_window.usable.size());
    if (frames < 4)
        return false;
    auto wander = d_wander.topRows(frames);
    for (int m = 0; m < frames; ++m)
        wander.row(m) = (d_window.frames[d_window.usable[m]].mean - d_mean).adjoint();
    // Whitened, so that a strong emitter's share of the means does not mask the carrier.
    whiten_rows(wander, d_factor);
    double turning = 0;
    for (int i = 0; i < wander.cols(); ++i)
        turning += wander.col(i).head(frames - 1).dot(wander.col(i).tail(frames - 1)).imag();
    const double energy = wander.squaredNorm();
    const double from_noise = d_window.channels() / d_window.frame_length();
    const double one_cycle = std::sin(2 * pi / frames) * (frames - 1) / frames;
    return energy / frames > 0.1 + 3 * from_noise && std::abs(turning) > 0.6 * one_cycle * energy;
}

void window_meter::restore_means(bool keep_offset)
{
    for (const int index : d_window.usable) {
        measured_frame& frame = d_window.frames[index];
        frame.dc = d_mean * (keep_offset ? 0.0 : 1.0);
        for (Eigen::Index j = 0; j < frame.mean.size(); ++j)
            frame.covariance.col(j) +=
                (frame.mean - frame.dc) * std::conj(frame.mean(j) - frame.dc(j));
        frame.power = frame.covariance.diagonal().real().sum();
    }
    pool_frames();
    factor_pooled();
}

} // namespace gr::subspace
