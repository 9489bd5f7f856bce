// SPDX-License-Identifier: GPL-3.0-or-later
#include "channel_corrector.h"

#include "common/windowed_sinc.h"
#include "simd/channel_kernels.h"
#include "simd/dispatch.h"

#include <algorithm>

namespace gr::subspace {

namespace {

//! A Kaiser-windowed sinc that reads `fraction` of a sample ahead. It is within -60 dB of exact
//! over the middle 85 % of the band.
std::vector<float> interpolation_taps(double fraction)
{
    constexpr double beta = 6.5;
    if (std::abs(fraction) < 0.002) // under 0.4 degrees at the band's edge
        return { 1 };
    return windowed_sinc(2 * channel_corrector::max_reach + 1, 1, beta, fraction);
}

} // namespace

channel_corrector::channel_corrector(const channel_response& response)
    : d_whole_delay(static_cast<int>(std::lround(response.delay_samples))),
      d_scale(1.0 / response.gain()),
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
