// SPDX-License-Identifier: GPL-3.0-or-later
#include "common/require.h"

#include <gnuradio/subspace/simulation/emitter.h>

#include <strings.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace gr::subspace {

namespace {

struct modulation_entry {
    const char* name;
    double occupied_share; //!< of `bandwidth`, measured on the waveform
};

constexpr std::array<modulation_entry, 11> modulation_table{ {
    { "noise", 1 },
    { "tone", 0 },
    { "fm", 1 },
    { "qpsk", 1.17 },
    { "voice", 0.45 },
    { "am", 0.8 },
    { "fsk", 0.55 },
    { "ook", 1 },
    { "pulse", 1 },
    { "chirp", 1 },
    { "ofdm", 1 },
} };

constexpr double narrowest_bandwidth = 1e-6; // stands in for a tone's

} // namespace

const char* name(modulation kind)
{
    return modulation_table.at(static_cast<std::size_t>(kind)).name;
}

modulation modulation_named(const std::string& wanted)
{
    std::string known;
    for (std::size_t i = 0; i < modulation_table.size(); ++i) {
        if (strcasecmp(wanted.c_str(), modulation_table[i].name) == 0)
            return static_cast<modulation>(i);
        known += text(i > 0 ? ", " : "", modulation_table[i].name);
    }
    refuse("waveform is '", wanted, "', but must be one of ", known);
}

double emitter::occupied_bandwidth() const
{
    const double share = modulation_table.at(static_cast<std::size_t>(waveform)).occupied_share;
    return std::clamp(share * bandwidth, narrowest_bandwidth, 1.0);
}

double emitter::offset_at(std::uint64_t position) const
{
    if (hops.empty() || period == 0)
        return offset;
    return offset + hops[(position - std::min(position, start)) / period % hops.size()];
}

std::vector<sent_transmission> transmissions_of(const std::vector<emitter>& emitters,
                                                std::uint64_t samples)
{
    std::vector<sent_transmission> sent;
    for (int i = 0; i < static_cast<int>(emitters.size()); ++i) {
        const emitter& each = emitters[i];
        const bool steady =
            each.duration == 0 || (each.duration == each.period && each.hops.size() < 2);
        const std::uint64_t step = steady || each.period == 0 ? samples : each.period;
        const double width = each.occupied_bandwidth();
        for (std::uint64_t start = each.start; start < samples; start += step) {
            require_range("the number of transmissions", sent.size(), 0, 1e7);
            const std::uint64_t count = std::min(steady ? samples : each.duration, samples - start);
            const double middle = static_cast<double>(start) + static_cast<double>(count) / 2;
            const double azimuth = each.arrivals.at(0).azimuth_deg + each.drift_deg * middle;
            sent.push_back({ i, start, count, each.offset_at(start), width,
                             each.power_db - 10 * std::log10(width),
                             std::remainder(azimuth, 360) });
        }
    }
    std::stable_sort(sent.begin(), sent.end(),
                     [](const auto& a, const auto& b) { return a.sample_start < b.sample_start; });
    return sent;
}

double emitter::share_on(std::uint64_t sample_start, std::uint64_t sample_count) const
{
    const auto samples_on_before = [&](std::uint64_t end) -> std::uint64_t {
        const std::uint64_t elapsed = end - std::min(end, start);
        if (duration == 0)
            return elapsed;
        if (period == 0)
            return std::min(elapsed, duration);
        return elapsed / period * std::min(duration, period) + std::min(elapsed % period, duration);
    };
    const std::uint64_t on =
        samples_on_before(sample_start + sample_count) - samples_on_before(sample_start);
    return static_cast<double>(on) / static_cast<double>(std::max<std::uint64_t>(sample_count, 1));
}

} // namespace gr::subspace
