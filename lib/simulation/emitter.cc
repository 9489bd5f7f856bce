// SPDX-License-Identifier: GPL-3.0-or-later
#include "common/require.h"

#include <gnuradio/subspace/simulation/emitter.h>

#include <strings.h>

#include <array>

namespace gr::subspace {

const char* name(modulation kind)
{
    constexpr std::array names{ "noise", "tone", "fm", "qpsk" };
    return names.at(static_cast<std::size_t>(kind));
}

modulation modulation_named(const std::string& wanted)
{
    for (const auto kind :
         { modulation::noise, modulation::tone, modulation::fm, modulation::qpsk })
        if (strcasecmp(wanted.c_str(), name(kind)) == 0)
            return kind;
    refuse("waveform is '", wanted, "', but must be noise, tone, fm or qpsk");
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
