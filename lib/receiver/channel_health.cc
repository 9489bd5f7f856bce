// SPDX-License-Identifier: GPL-3.0-or-later
#include "channel_health.h"

#include <algorithm>
#include <cmath>

namespace gr::subspace {
namespace {

//! The largest share of a channel's power that one of the loud channels explains.
double shared_with_loud_channels(const measured_window& window, int channel, double loud_power)
{
    const auto powers = window.pooled.diagonal().real();
    double share = 0;
    for (int other = 0; other < window.channels(); ++other)
        if (other != channel && powers(other) >= loud_power)
            share = std::max(share, std::norm(window.pooled(channel, other)) /
                                        (powers(channel) * powers(other)));
    return share;
}

// A faint channel may only sit in a strong emitter's null, or have less gain: then it still hears
// what the others hear.
bool is_dead(const measured_window& window, int channel, double typical_power)
{
    const auto powers = window.pooled.diagonal().real();
    const double level = powers(channel) / typical_power;
    if (!(level > 1e-9))
        return true;
    if (level > 0.02)
        return false;
    const double share = shared_with_loud_channels(window, channel, typical_power);
    if (level <= 1e-3)
        return share < 0.3;
    Eigen::Index loudest = 0;
    powers.maxCoeff(&loudest);
    return share < 0.01 &&
           shared_with_loud_channels(window, static_cast<int>(loudest), typical_power / 4) > 0.25;
}

// Samples pile up on the rail of a converter. Coarse steps and noiseless test signals also repeat
// their peak, but have no values just under it.
bool is_clipping(const sample_window& window, int channel)
{
    if (window.channels == nullptr)
        return false;
    const auto count = static_cast<Eigen::Index>(2 * std::min<std::size_t>(window.length, 2048));
    const Eigen::Map<const Eigen::ArrayXf> parts(
        reinterpret_cast<const float*>(window.channels[channel] + window.offset), count);
    const float top = parts.maxCoeff();
    const float bottom = parts.minCoeff();
    const auto beyond = [&](float share) {
        return std::count_if(parts.data(), parts.data() + count, [&](float part) {
            return part >= share * top || part <= share * bottom;
        });
    };
    const auto on_rail = beyond(1);
    if (on_rail < 8 + count / 200)
        return false;
    const auto near = beyond(0.95F) - on_rail;
    const auto farther = beyond(0.9F) - on_rail - near;
    return near > 0 && farther > 0 && on_rail > near + farther;
}

} // namespace

channel_health check_channels(const measured_window& window)
{
    const int n = window.channels();
    rvector powers = window.pooled.diagonal().real();
    std::sort(powers.begin(), powers.end());
    // The median of those that are not silent, so that most channels may be.
    const auto silent = (powers.array() <= 1e-9 * powers(n - 1)).count();
    const double typical_power = powers((silent + n) / 2);

    channel_health health;
    for (int i = 0; i < n; ++i)
        health.states.push_back(is_dead(window, i, typical_power) ? channel_state::dead
                                : is_clipping(window.samples, i)  ? channel_state::clipping
                                                                  : channel_state::ok);
    const auto tally = [&](channel_state state) {
        return std::count(health.states.begin(), health.states.end(), state);
    };
    const bool spare_clipping = tally(channel_state::ok) > tally(channel_state::clipping);
    for (int i = 0; i < n; ++i)
        if (health.states[i] == channel_state::ok ||
            (health.states[i] == channel_state::clipping && !spare_clipping))
            health.live.push_back(i);
    return health;
}

void mark_slips(const std::vector<std::int32_t>& delays, std::vector<channel_status>& channels)
{
    for (std::size_t i = 0; i < channels.size(); ++i) {
        channels[i].delay_samples = delays[i];
        if (delays[i] != 0 && channels[i].state == channel_state::ok)
            channels[i].state = channel_state::slipped;
    }
}

} // namespace gr::subspace
