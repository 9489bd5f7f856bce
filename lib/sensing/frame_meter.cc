// SPDX-License-Identifier: GPL-3.0-or-later
#include "frame_meter.h"

#include "simd/dispatch.h"
#include "simd/moments_kernels.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace gr::subspace {
namespace {

// In units of the median energy of a snapshot.
constexpr float clip_level = 3;
constexpr float impulse_level = 12;
constexpr double largest_impulse_share = 0.05;

//! Whether the snapshots' energy varies more than that of a Gaussian with this covariance.
bool has_heavy_tails(const measured_frame& frame, double fourth_moment, double power_about_pivot,
                     std::size_t length)
{
    const double gaussian = frame.covariance.squaredNorm() / (frame.power * frame.power);
    const double observed = fourth_moment / (power_about_pivot * power_about_pivot) - 1;
    return observed > gaussian * (1.1 + 8 / std::sqrt(static_cast<double>(length)));
}

float rough_median(const std::vector<float>& values)
{
    std::array<float, 63> picks{};
    for (std::size_t i = 0; i < picks.size(); ++i)
        picks[i] = values[i * values.size() / picks.size()];
    std::nth_element(picks.begin(), picks.begin() + picks.size() / 2, picks.end());
    return picks[picks.size() / 2];
}

} // namespace

frame_meter::frame_meter(int n) : d_n(n), d_cleaned_rows(n) {}

void frame_meter::measure(const sample_window& window, int index, const Eigen::VectorXcf& pivot,
                          bool precise, measured_frame& frame)
{
    const std::size_t offset = window.offset + window.frame_start(index);
    const std::size_t length = window.frame_length(index);
    double fourth_moment = take_moments(window.channels, offset, length, pivot, precise, frame);
    if (!precise && !(fits_float(frame.power) && std::isfinite(fourth_moment))) {
        precise = true;
        fourth_moment = take_moments(window.channels, offset, length, pivot, precise, frame);
    }
    frame.pulsed = frame.held_down = false;
    frame.usable = std::isfinite(fourth_moment) && frame.power > 1e-13 * frame.mean.squaredNorm();
    const double about_pivot = frame.power + (frame.mean - pivot.cast<cdouble>()).squaredNorm();
    if (frame.usable && has_heavy_tails(frame, fourth_moment, about_pivot, length))
        hold_down_impulses(window.channels, offset, length, pivot, precise, frame);
}

double frame_meter::take_moments(const sample* const* channels, std::size_t offset,
                                 std::size_t length, const Eigen::VectorXcf& pivot, bool precise,
                                 measured_frame& frame)
{
    const auto& kernels = simd::kernels<simd::moments_kernels>();
    const double fourth_moment = (precise ? kernels.precise : kernels.fast)(
        { reinterpret_cast<const float* const*>(channels), offset, length, d_n,
          reinterpret_cast<const float*>(pivot.data()),
          d_kernel_scratch.reserve(kernels.scratch_bytes(d_n)),
          reinterpret_cast<double*>(frame.mean.data()),
          reinterpret_cast<double*>(frame.covariance.data()) });
    frame.power = frame.covariance.diagonal().real().sum();
    return fourth_moment;
}

// Scaling whole snapshots leaves every emitter's signature as it was.
void frame_meter::hold_down_impulses(const sample* const* channels, std::size_t offset,
                                     std::size_t length, const Eigen::VectorXcf& pivot,
                                     bool precise, measured_frame& frame)
{
    const auto unit = static_cast<float>(1 / std::sqrt(frame.power));
    d_gains.assign(length, 0);
    for (int i = 0; i < d_n; ++i) {
        const sample* row = channels[i] + offset;
        const sample centre = pivot(i);
        for (std::size_t t = 0; t < length; ++t) {
            const sample x = (row[t] - centre) * unit;
            d_gains[t] += x.real() * x.real() + x.imag() * x.imag();
        }
    }
    const float median = rough_median(d_gains);
    if (median < 1e-9F)
        return; // mostly silence, which says nothing of the noise
    const auto strong = std::count_if(d_gains.begin(), d_gains.end(), [&](float energy) {
        return energy > impulse_level * median;
    });
    frame.pulsed =
        static_cast<double>(strong) > largest_impulse_share * static_cast<double>(length);
    frame.held_down = strong > 0;
    if (frame.pulsed)
        frame.unclipped = frame.covariance;

    // Impulses from one direction would add up to an emitter if they were merely clipped.
    const float blank_above = frame.pulsed ? HUGE_VALF : impulse_level * median;
    for (float& gain : d_gains)
        gain = gain > blank_above
                   ? 0
                   : std::sqrt(clip_level * median / std::max(gain, clip_level * median));

    d_cleaned.resize(d_n * length);
    for (int i = 0; i < d_n; ++i) {
        const sample* row = channels[i] + offset;
        const sample centre = pivot(i);
        sample* cleaned = &d_cleaned[i * length];
        for (std::size_t t = 0; t < length; ++t)
            cleaned[t] = (row[t] - centre) * d_gains[t] + centre;
        d_cleaned_rows[i] = cleaned;
    }
    take_moments(d_cleaned_rows.data(), 0, length, pivot, precise, frame);
    frame.usable = frame.power > 0;
}

} // namespace gr::subspace
