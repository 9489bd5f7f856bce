// SPDX-License-Identifier: GPL-3.0-or-later
#include "aligner.h"

#include <algorithm>
#include <array>
#include <climits>

namespace gr::subspace {

namespace {

int whole_part(const channel_response& response)
{
    return static_cast<int>(std::lround(response.delay_samples));
}

} // namespace

aligner::aligner(int channels, bool realign)
    : d_responses(channels), d_correctors(channels), d_shifts(channels), d_finder(channels),
      d_calibrated(channels), d_realign(realign)
{
}

void aligner::set_responses(const std::vector<channel_response>& responses)
{
    d_responses = responses.empty() ? std::vector<channel_response>(d_responses.size()) : responses;
    restart();
}

void aligner::restart()
{
    std::vector<double> skews;
    d_latest = d_until_check = 0;
    for (const channel_response& response : d_responses) {
        d_latest = std::max(d_latest, whole_part(response));
        skews.push_back(response.delay_samples - whole_part(response));
    }
    d_finder = slip_finder(static_cast<int>(d_responses.size()));
    d_finder.set_crossing(d_crossing);
    d_finder.set_skews(skews);
    make_correctors();
}

void aligner::make_correctors()
{
    for (std::size_t c = 0; c < d_correctors.size(); ++c) {
        channel_response slipped = d_responses[c];
        slipped.delay_samples += d_finder.exact_delays()[c];
        d_correctors[c] = channel_corrector(slipped);
        d_shifts[c] = d_correctors[c].whole_delay();
    }
}

int aligner::reach_ahead() const
{
    int reach = 0;
    for (const channel_corrector& corrector : d_correctors)
        reach = std::max(reach, corrector.whole_delay() + corrector.reach());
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
        d_calibrated[c] = in[c] + whole_part(d_responses[c]);
    if (d_finder.update(d_calibrated.data(), length - d_latest))
        make_correctors();
}

int aligner::possible_output(int length, bool at_end) const
{
    return std::min(at_end ? length : length - reach_ahead(), d_realign ? d_until_check : INT_MAX);
}

void aligner::correct(const sample* const* in, int length, int count, sample* const* out)
{
    for (std::size_t c = 0; c < d_correctors.size(); ++c) {
        const channel_corrector& corrector = d_correctors[c];
        const int delay = corrector.whole_delay();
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

bool aligner::only_shifts(int length, int count) const
{
    return count + reach_ahead() <= length &&
           std::all_of(d_correctors.begin(), d_correctors.end(),
                       [](const channel_corrector& corrector) { return corrector.only_delays(); });
}

bool aligner::changes_nothing() const
{
    return only_shifts(0, 0) && *std::min_element(d_shifts.begin(), d_shifts.end()) == 0;
}

} // namespace gr::subspace
