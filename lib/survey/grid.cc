// SPDX-License-Identifier: GPL-3.0-or-later
#include "grid.h"

#include <cmath>

namespace gr::subspace::tiles {
namespace {

int nearest_power_of_two(double value, int lowest, int highest)
{
    return 1 << std::lround(std::log2(std::clamp<double>(value, lowest, highest)));
}

} // namespace

// A wide band holds both voice channels and short packets, so a higher rate buys partly more bins
// and partly shorter rows: 2.3 kHz by 0.2 ms at 2.4 MS/s, and 6 kHz by 0.08 ms at 50 MS/s. At audio
// rates the bins are as fine as lets an announcement be in time: 375 Hz by 1.3 ms at 48 kS/s.
grid::grid(int channels, double sample_rate, std::uint64_t samples)
    : channels(channels), sample_rate(sample_rate),
      bins(nearest_power_of_two(1024 * std::pow(sample_rate / 2.4e6, 0.7),
                                sample_rate < 44e3 ? 64 : 128, 8192))
{
    constexpr double block_seconds = 0.045; // three must pass before an announcement is late
    constexpr int most_block_values = 1 << 23;
    while (bins > fewest_bins && samples < static_cast<std::uint64_t>(shortest_input) * bins)
        bins /= 2;
    const int affordable = std::clamp(most_block_values / (bins * channels), 64, 256);
    block_rows = nearest_power_of_two(block_seconds * sample_rate / hop(), 64, affordable);
}

} // namespace gr::subspace::tiles
