// SPDX-License-Identifier: GPL-3.0-or-later
#include "channel_corrector.h"

#include "simd/channel_kernels.h"
#include "simd/dispatch.h"

#include <gnuradio/subspace/array/antenna_array.h>

#include <algorithm>

namespace gr::subspace {

namespace {

//! A Kaiser-windowed sinc that reads `fraction` of a sample ahead. It is within -60 dB of exact
//! over the middle 85 % of the band.
std::vector<float> interpolation_taps(double fraction)
{
    constexpr int reach = channel_corrector::max_reach;
    constexpr double beta = 6.5;
    if (std::abs(fraction) < 0.002) // under 0.4 degrees at the band's edge
        return { 1 };
    std::vector<float> taps;
    for (int k = -reach; k <= reach; ++k) {
        const double t = k - fraction, edge = t / (reach + 0.5);
        const double window =
            std::cyl_bessel_i(0, beta * std::sqrt(std::max(0., 1 - edge * edge))) /
            std::cyl_bessel_i(0, beta);
        taps.push_back(static_cast<float>(window * std::sin(pi * t) / (pi * t)));
    }
    return taps;
}

} // namespace

channel_corrector::channel_corrector(const channel_response& response)
    : d_whole_delay(
          std::clamp(static_cast<int>(std::lround(response.delay_samples)), -max_slip, max_slip)),
      d_scale(std::polar(std::pow(10, -response.gain_db / 20),
                         -response.phase_deg * radians_per_degree)),
      d_taps(interpolation_taps(response.delay_samples - d_whole_delay))
{
}

void channel_corrector::apply(const sample* in, std::size_t count, sample* out) const
{
    if (only_delays())
        std::copy_n(in, count, out);
    else
        simd::kernels<simd::channel_kernels>().filter(
            reinterpret_cast<const float*>(in - reach()), count, d_taps.data(),
            static_cast<int>(d_taps.size()), 1, reinterpret_cast<const float*>(&d_scale),
            reinterpret_cast<float*>(out));
}

} // namespace gr::subspace
