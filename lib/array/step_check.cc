// SPDX-License-Identifier: GPL-3.0-or-later
#include "step_check.h"

#include "simd/channel_kernels.h"
#include "simd/dispatch.h"

#include <algorithm>
#include <numeric>

namespace gr::subspace {

namespace {
//! Noise gives about 0.04.
constexpr float clear_coherence = 0.2F;
constexpr double clear_growth = 1.5;

double total(const std::vector<float>& values)
{
    return std::accumulate(values.begin(), values.end(), 0.0);
}
} // namespace

step_check::step_check(int channels) : power(channels), coherence(channels), sharp(channels) {}

void step_check::measure(const sample* const* channels, int length, const std::vector<int>& delays)
{
    const int n = static_cast<int>(power.size());
    const auto [earliest, latest] = std::minmax_element(delays.begin(), delays.end());
    const bool enough = length >= *latest - *earliest + samples + 2;
    const auto start = [&, first = *earliest](int c) {
        return reinterpret_cast<const float*>(channels[c] + delays[c] - first + 1);
    };
    const auto correlate_link = simd::kernels<simd::channel_kernels>().correlate_link;
    for (int c = 0; c < n; ++c) {
        const simd::link_sums sums =
            enough ? correlate_link(start(c), start((c + 1) % n), samples) : simd::link_sums{};
        const double level = sums.aligned / std::sqrt(sums.power * sums.other_power);
        power[c] = std::isfinite(sums.power) ? static_cast<float>(sums.power / samples) : 0;
        coherence[c] = std::isfinite(level) ? static_cast<float>(level) : 0;
        sharp[c] = coherence[c] > 0.3F && sums.one_off < 0.93 * sums.aligned;
    }
}

bool step_check::differs_from(const step_check& earlier) const
{
    for (std::size_t c = 0; c < coherence.size(); ++c)
        if (std::abs(coherence[c] - earlier.coherence[c]) > clear_coherence)
            return true;
    return total(power) > clear_growth * total(earlier.power);
}

// A slip breaks two links of the ring, or under a spur weakens them at the same power.
bool step_check::may_have_slipped_since(const step_check& earlier) const
{
    const double growth = total(power) / total(earlier.power);
    if (!any_coherent())
        return growth > 1 / clear_growth;
    const bool steady = std::abs(std::log(growth)) < std::log(clear_growth) / 2;
    int suspects = 0;
    for (std::size_t c = 0; c < coherence.size(); ++c)
        suspects += coherence[c] < clear_coherence ||
                    (steady && coherence[c] < earlier.coherence[c] - clear_coherence);
    return suspects >= 2;
}

bool step_check::any_coherent() const
{
    return *std::max_element(coherence.begin(), coherence.end()) > clear_coherence;
}

} // namespace gr::subspace
