// SPDX-License-Identifier: GPL-3.0-or-later
#include "aligner.h"

#include <algorithm>
#include <array>
#include <climits>

namespace gr::subspace {

aligner::aligner(int channels, bool realign)
    : d_correctors(channels), d_finder(channels), d_calibrated(channels), d_realign(realign)
{
}

void aligner::set_responses(const std::vector<channel_response>& responses)
{
    d_latest = 0;
    for (std::size_t c = 0; c < d_correctors.size(); ++c) {
        d_correctors[c] = responses.empty() ? channel_corrector() : channel_corrector(responses[c]);
        d_latest = std::max(d_latest, d_correctors[c].whole_delay());
    }
    restart();
}

void aligner::restart()
{
    d_finder = slip_finder(static_cast<int>(d_correctors.size()));
    d_until_check = 0;
}

int aligner::reach_ahead() const
{
    int reach = 0;
    for (std::size_t c = 0; c < d_correctors.size(); ++c)
        reach =
            std::max(reach, d_correctors[c].whole_delay() + slips()[c] + d_correctors[c].reach());
    return reach;
}

int aligner::input_needed() const
{
    return d_realign && d_until_check == 0 ? d_latest + slip_finder::look_ahead : reach_ahead() + 1;
}

void aligner::prepare(const sample* const* in, int length)
{
    if (!d_realign || d_until_check > 0)
        return;
    d_until_check = slip_finder::interval(static_cast<int>(d_correctors.size()));
    if (length <= d_latest)
        return;
    for (std::size_t c = 0; c < d_correctors.size(); ++c)
        d_calibrated[c] = in[c] + d_correctors[c].whole_delay();
    d_finder.update(d_calibrated.data(), length - d_latest);
}

int aligner::possible_output(int length, bool at_end) const
{
    return std::min(at_end ? length : length - reach_ahead(), d_realign ? d_until_check : INT_MAX);
}

void aligner::correct(const sample* const* in, int length, int count, sample* const* out)
{
    for (std::size_t c = 0; c < d_correctors.size(); ++c) {
        const channel_corrector& corrector = d_correctors[c];
        const int delay = corrector.whole_delay() + slips()[c];
        const int inside = std::clamp(length - delay - corrector.reach(), 0, count);
        corrector.apply(in[c] + delay, inside, out[c]);
        if (inside == count)
            continue;

        // At the end of the stream the filter runs out into zeros.
        constexpr int reach = channel_corrector::max_reach;
        std::array<sample, 4 * reach> tail{};
        const int first = inside + delay - reach;
        const int fading = std::clamp(length - delay + corrector.reach() - inside, 0,
                                      std::min(2 * reach, count - inside));
        if (first < length)
            std::copy(in[c] + first, in[c] + length, tail.begin());
        corrector.apply(tail.data() + reach, fading, out[c] + inside);
        std::fill(out[c] + inside + fading, out[c] + count, sample());
    }
    skip(count);
}

bool aligner::changes_nothing() const
{
    for (std::size_t c = 0; c < d_correctors.size(); ++c)
        if (!d_correctors[c].only_delays() || d_correctors[c].whole_delay() + slips()[c] != 0)
            return false;
    return true;
}

} // namespace gr::subspace
