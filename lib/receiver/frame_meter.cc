// SPDX-License-Identifier: GPL-3.0-or-later
#include "frame_meter.h"

#include "rough_median.h"
#include "simd/dispatch.h"
#include "simd/moments_kernels.h"

#include <volk/volk.h>

#include <algorithm>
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
    const double gaussian = frame.covariance.squaredNorm() / (frame.power * frame.power);
    const double observed = fourth_moment / (raw_power * raw_power) - 1;
    return observed > gaussian * (1.1 + 8 / std::sqrt(static_cast<double>(length)));
}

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
    bool copied = memory.strong_dc;
    const sample_window samples = copied ? copy_without_dc(given, memory.dc) : given;
    bool precise = memory.precise;
    double fourth_moment = take_moments(samples, precise, frame);
    if (!precise && !(fits_float(frame.power) && std::isfinite(fourth_moment))) {
        precise = true;
        fourth_moment = take_moments(samples, precise, frame);
    }
    const double offset_power = frame.mean.squaredNorm();
    frame.usable = std::isfinite(fourth_moment) && frame.power > 1e-13 * offset_power;
    frame.pulsed = frame.held_down = false;
    if (frame.usable &&
        has_heavy_tails(frame, fourth_moment, frame.power + offset_power, given.length)) {
        if (!copied)
            copy_without_dc(given, memory.dc);
        copied = true;
        hold_down_impulses(given.length, frame);
        take_moments({ d_copy_rows.data(), 0, given.length, 1 }, precise, frame);
        frame.usable = frame.power > 0;
    }
    if (copied)
        frame.mean += memory.dc.cast<cdouble>();
}

double frame_meter::take_moments(const sample_window& samples, bool precise,
                                 measured_frame& frame) const
{
    const auto& kernels = simd::kernels<simd::moments_kernels>();
    const double fourth_moment = (precise ? kernels.precise : kernels.fast)(
        { reinterpret_cast<const float* const*>(samples.channels), samples.offset, samples.length,
          d_n, reinterpret_cast<double*>(frame.mean.data()),
          reinterpret_cast<double*>(frame.covariance.data()) });
    frame.power = frame.covariance.diagonal().real().sum();
    return fourth_moment;
}

sample_window frame_meter::copy_without_dc(const sample_window& samples, const Eigen::VectorXcf& dc)
{
    d_copy.resize(d_n * samples.length);
    for (int i = 0; i < d_n; ++i) {
        d_copy_rows[i] = &d_copy[i * samples.length];
        const sample* const from = samples.channels[i] + samples.offset;
        std::transform(from, from + samples.length, &d_copy[i * samples.length],
                       [re = dc(i).real(), im = dc(i).imag()](sample x) {
                           return sample(x.real() - re, x.imag() - im);
                       });
    }
    return { d_copy_rows.data(), 0, samples.length, 1 };
}

// Scaling whole snapshots leaves every emitter's signature as it was.
void frame_meter::hold_down_impulses(std::size_t length, measured_frame& frame)
{
    // Snapshots too strong or too faint for their squares are scaled first.
    const auto count = static_cast<unsigned>(length);
    const auto unit =
        fits_float(frame.power) ? 1.F : static_cast<float>(1 / std::sqrt(frame.power));
    if (unit != 1)
        Eigen::ArrayXcf::Map(d_copy.data(), d_copy.size()) *= unit;
    d_energies.setZero(count);
    d_gains.resize(count);
    for (const sample* row : d_copy_rows) {
        volk_32fc_magnitude_squared_32f(d_gains.data(), row, count);
        d_energies += d_gains;
    }
    if (unit != 1)
        Eigen::ArrayXcf::Map(d_copy.data(), d_copy.size()) *= 1 / unit;
    const float median = rough_median<64>(length, [&](std::size_t t) { return d_energies(t); });
    if (!(median > 1e-9 * frame.power * unit * unit))
        return; // mostly silence, which says nothing of the noise
    int strong = 0;
    for (const float energy : d_energies)
        strong += energy > impulse_level * median ? 1 : 0;
    frame.pulsed =
        static_cast<double>(strong) > largest_impulse_share * static_cast<double>(length);
    frame.held_down = strong > 0;
    if (frame.pulsed)
        frame.unclipped = frame.covariance;

    // Impulses from one direction would add up to an emitter if they were merely clipped.
    const float blank_above = frame.pulsed ? HUGE_VALF : impulse_level * median;
    d_gains = (d_energies * (1 / (clip_level * median))).max(1).inverse().sqrt();
    for (unsigned t = 0; t < count; ++t)
        d_gains(t) = d_energies(t) > blank_above ? 0 : d_gains(t);
    for (int i = 0; i < d_n; ++i)
        for (unsigned t = 0; t < count; ++t)
            d_copy[i * length + t] *= d_gains(t);
}

} // namespace gr::subspace
