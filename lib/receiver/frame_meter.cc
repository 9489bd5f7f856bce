// SPDX-License-Identifier: GPL-3.0-or-later
#include "frame_meter.h"

#include "common/dense.h"
#include "rough_median.h"
#include "simd/channel_kernels.h"
#include "simd/dispatch.h"
#include "simd/moments_kernels.h"

#include <cmath>

namespace gr::subspace {
namespace {

// In units of the median energy of a snapshot.
constexpr float clip_level = 3;
constexpr float impulse_level = 12;
constexpr double largest_impulse_share = 0.05;

//! Whether the snapshots' energy varies more than that of a Gaussian with this covariance.
bool has_heavy_tails(const measured_frame& frame, double fourth_moment, double raw_power,
                     std::size_t length)
{
    const double gaussian = as_reals(frame.covariance).squaredNorm() / (frame.power * frame.power);
    const double observed = fourth_moment / (raw_power * raw_power) - 1;
    return observed > gaussian * (1.1 + 8 / std::sqrt(static_cast<double>(length)));
}

const float* floats(const sample* samples) { return reinterpret_cast<const float*>(samples); }

} // namespace

frame_meter::frame_meter(int n) : d_n(n), d_copy_rows(n)
{
    static_assert(max_channels <= simd::most_channels);
}

void frame_meter::measure(const sample_window& window, int index, const meter_memory& memory,
                          measured_frame& frame)
{
    const sample_window given{ window.channels, window.offset + window.frame_start(index),
                               window.frame_length(index), 1 };
    const sample* dc = memory.strong_dc ? memory.dc.data() : nullptr;
    bool precise = memory.precise;
    double fourth_moment = take_moments(given, dc, precise, frame);
    if (!precise && !(fits_float(frame.power) && std::isfinite(fourth_moment))) {
        precise = true;
        fourth_moment = take_moments(given, dc, precise, frame);
    }
    const double offset_power = frame.mean.squaredNorm();
    frame.usable = std::isfinite(fourth_moment) && frame.power > 1e-13 * offset_power;
    frame.pulsed = frame.held_down = false;
    if (frame.usable &&
        has_heavy_tails(frame, fourth_moment, frame.power + offset_power, given.length)) {
        dc = memory.dc.data();
        hold_down_impulses(given, memory.dc, frame);
        take_moments(weighted_copy(given, memory.dc), nullptr, precise, frame);
        frame.usable = frame.power > 0;
    }
    if (dc != nullptr)
        frame.mean += memory.dc.cast<cdouble>();
}

double frame_meter::take_moments(const sample_window& samples, const sample* dc, bool precise,
                                 measured_frame& frame) const
{
    const auto& kernels = simd::kernels<simd::moments_kernels>();
    const double fourth_moment = (precise ? kernels.precise : kernels.fast)(
        { reinterpret_cast<const float* const*>(samples.channels), samples.offset, samples.length,
          d_n, reinterpret_cast<double*>(frame.mean.data()),
          reinterpret_cast<double*>(frame.covariance.data()), floats(dc) });
    frame.power = frame.covariance.diagonal().real().sum();
    return fourth_moment;
}

//! The samples without the offset, times `d_gains`.
sample_window frame_meter::weighted_copy(const sample_window& samples, const Eigen::VectorXcf& dc)
{
    const std::size_t stride = row_stride(samples.length);
    auto* const copy = static_cast<sample*>(d_copy.reserve(d_n * stride * sizeof(sample)));
    for (int i = 0; i < d_n; ++i) {
        sample* const row = copy + i * stride;
        d_copy_rows[i] = row;
        simd::kernels<simd::channel_kernels>().weigh(
            floats(samples.channels[i] + samples.offset), static_cast<int>(samples.length),
            floats(&dc(i)), d_gains.data(), reinterpret_cast<float*>(row));
    }
    return { d_copy_rows.data(), 0, samples.length, 1 };
}

// Sets `d_gains`. Scaling whole snapshots leaves every emitter's signature as it was.
void frame_meter::hold_down_impulses(const sample_window& samples, const Eigen::VectorXcf& dc,
                                     measured_frame& frame)
{
    const auto& kernels = simd::kernels<simd::channel_kernels>();
    // Snapshots too strong or too faint for their squares are scaled first.
    const auto count = static_cast<int>(samples.length);
    const auto unit =
        fits_float(frame.power) ? 1.F : static_cast<float>(1 / std::sqrt(frame.power));
    d_energies.setZero(count);
    d_gains.setOnes(count);
    for (int i = 0; i < d_n; ++i)
        kernels.add_energies(floats(samples.channels[i] + samples.offset), count, floats(&dc(i)),
                             unit, d_energies.data());
    const float median = rough_median<64>(count, [&](std::size_t t) { return d_energies(t); });
    if (!(median > 1e-9 * frame.power * unit * unit))
        return; // mostly silence, which says nothing of the noise
    int strong = 0;
    for (const float energy : d_energies)
        strong += energy > impulse_level * median ? 1 : 0;
    frame.pulsed = strong > largest_impulse_share * count;
    frame.held_down = strong > 0;
    if (frame.pulsed)
        frame.unclipped = frame.covariance;

    // Impulses from one direction would add up to an emitter if they were merely clipped.
    kernels.limiting_gains(d_energies.data(), count, clip_level * median,
                           frame.pulsed ? HUGE_VALF : impulse_level * median, d_gains.data());
}

} // namespace gr::subspace
