// SPDX-License-Identifier: GPL-3.0-or-later
#include "channel_health.h"

#include "clipping.h"

#include <algorithm>
#include <array>

namespace gr::subspace {
namespace {

// Shares of another channel's power, or of its signal-to-noise ratio.
constexpr double silent_share = 1e-9;
constexpr double faint_share = 0.02;
constexpr double cut_off_share = 1e-3; // multipath puts one antenna in 1400 into so deep a null

//! Judges the channels that are still `ok`, one kind of fault after the other.
class channel_judge
{
public:
    channel_judge(const measured_window& window, const typical_frames& typical,
                  channel_health& health)
        : d_pooled(window.pooled), d_inverse(typical.inverse), d_health(health),
          d_by_chance(window.channels() /
                      (window.frame_length() * static_cast<double>(window.usable.size())))
    {
        const double loudest = d_pooled.diagonal().real().maxCoeff();
        for (int i = 0; i < window.channels(); ++i)
            health.states[i] = window.not_finite[i]                 ? channel_state::not_finite
                               : power(i) <= silent_share * loudest ? channel_state::dead
                                                                    : channel_state::ok;
        update_live();
    }

    // Without noise, emitters can make channels alike too: then all have a twin, or no noise is
    // left.
    void find_duplicates()
    {
        const auto has_twin = [&](int i) {
            return hearing(i) > 1e6 && std::any_of(live().begin(), live().end(), [&](int j) {
                       return j < i && coherence(i, j) > 1 - 1e-10;
                   });
        };
        const auto twins = std::count_if(live().begin(), live().end(), has_twin);
        const auto others = static_cast<long>(live().size()) - twins;
        const bool noisy =
            std::any_of(live().begin(), live().end(), [&](int i) { return hearing(i) < 1e9; });
        if (twins > 0 && others > 1 && (noisy || (others == twins && others > 2)))
            mark([&](int i) { return has_twin(i) ? channel_state::duplicate : channel_state::ok; });
    }

    // A faint channel may only sit in a strong emitter's null, or have less gain: then it still
    // hears what the others hear.
    void find_unconnected(const channel_health& earlier)
    {
        constexpr double clearly = 0.3; // coherence
        const int loudest = *std::max_element(live().begin(), live().end(),
                                              [&](int a, int b) { return power(a) < power(b); });
        const bool alone = std::all_of(live().begin(), live().end(), [&](int i) {
            return i == loudest || (power(i) < cut_off_share * power(loudest) &&
                                    (live().size() > 2 || coherence(i, loudest) < clearly));
        });
        const double usual_power = median([&](int i) { return power(i); });
        const double usual_hearing = median([&](int i) { return hearing(i); });
        mark([&](int i) {
            if (alone)
                return i == loudest ? channel_state::ok : channel_state::deaf;
            const double level = power(i) / usual_power;
            const bool cut_off = hearing(i) + d_by_chance < cut_off_share * usual_hearing;
            const bool hears_nothing = hearing(i) < 0.02 + 4 * d_by_chance;
            if (level < cut_off_share ? hearing(i) < clearly && level * usual_hearing < 0.1
                                      : level * (1 + usual_hearing) < 5 * faint_share &&
                                            hears_nothing && usual_hearing > 0.5)
                return channel_state::dead;
            if (cut_off)
                return level > 0.5 ? channel_state::out_of_step : channel_state::deaf;
            const channel_state was =
                earlier.states.empty() ? channel_state::ok : earlier.states[i];
            const bool lasts = was == channel_state::deaf || was == channel_state::out_of_step;
            return lasts && hears_nothing ? was : channel_state::ok;
        });
    }

    // Channels that jumped together hear each other, and as much as the majority, but not with it.
    // Two equal emitters can do that to every second, third or so antenna of a line.
    void find_out_of_step(const channel_health& earlier)
    {
        constexpr double together = 0.75;
        const double apart = earlier.tally(channel_state::out_of_step) > 0 ? 0.15 : 0.008;
        const auto company = [&](int hub) {
            return std::count_if(live().begin(), live().end(),
                                 [&](int i) { return coherence(i, hub) > together; });
        };
        const auto count = static_cast<long>(live().size());
        const auto hub = std::find_if(live().begin(), live().end(), [&](int i) {
            return hearing(i) > 3 && company(i) >= std::max(count / 2 + 1, 3L);
        });
        if (hub == live().end())
            return;
        const auto is_outside = [&, centre = *hub](int i) {
            return std::abs(std::log(power(i) / power(centre))) < 1 &&
                   std::none_of(live().begin(), live().end(), [&](int j) {
                       return coherence(j, centre) > together && coherence(i, j) > apart;
                   });
        };
        const auto outside = std::count_if(live().begin(), live().end(), is_outside);
        const bool alternate = std::adjacent_find(live().begin(), live().end(), [&](int a, int b) {
                                   return is_outside(a) == is_outside(b);
                               }) == live().end();
        if (outside > 0 && outside + company(*hub) == count && !alternate)
            mark([&](int i) {
                return is_outside(i) ? channel_state::out_of_step : channel_state::ok;
            });
    }

    void find_clipping(const sample_window& samples)
    {
        for (const int i : live())
            if (is_clipping(samples.channels[i] + samples.offset, samples.length))
                d_health.states[i] = channel_state::clipping;
        if (!d_health.overloaded())
            update_live();
    }

private:
    const std::vector<int>& live() const { return d_health.live; }
    double power(int i) const { return d_pooled(i, i).real(); }
    double coherence(int i, int j) const
    {
        return std::norm(d_pooled(i, j)) / (power(i) * power(j));
    }

    //! What the other channels explain of this one, over what they do not.
    double hearing(int i) const { return power(i) * d_inverse(i, i).real() - 1; }

    template <class Value>
    double median(Value value) const
    {
        std::array<double, max_channels> values; // NOLINT: filled as far as it is read
        double* const end = std::transform(live().begin(), live().end(), values.data(), value);
        std::nth_element(values.data(), values.data() + live().size() / 2, end);
        return values[live().size() / 2];
    }

    template <class State>
    void mark(State state_of)
    {
        for (const int i : live())
            d_health.states[i] = state_of(i);
        update_live();
    }

    void update_live()
    {
        d_health.live.clear();
        for (std::size_t i = 0; i < d_health.states.size(); ++i)
            if (d_health.states[i] == channel_state::ok)
                d_health.live.push_back(static_cast<int>(i));
    }

    const cmatrix& d_pooled;
    const cmatrix& d_inverse;
    channel_health& d_health;
    double d_by_chance; //!< the `hearing` of noise
};

} // namespace

int channel_health::tally(channel_state state) const
{
    return static_cast<int>(std::count(states.begin(), states.end(), state));
}

bool channel_health::overloaded() const
{
    return tally(channel_state::clipping) >= std::max(tally(channel_state::ok), 1);
}

void check_channels(const measured_window& window, const typical_frames& typical,
                    const channel_health& earlier, bool for_clipping, channel_health& health)
{
    health.states.resize(window.channels());
    channel_judge judge(window, typical, health);
    if (health.live.size() < 2)
        return;
    judge.find_duplicates();
    judge.find_unconnected(earlier);
    judge.find_out_of_step(earlier);
    if (for_clipping && window.samples.channels != nullptr)
        judge.find_clipping(window.samples);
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
