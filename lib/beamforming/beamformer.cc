// SPDX-License-Identifier: GPL-3.0-or-later
#include "beamformer.h"

#include "common/require.h"
#include "envelope.h"
#include "fading.h"

#include <gnuradio/subspace/sensing/settings.h>

#include <utility>

namespace gr::subspace {
namespace {

constexpr int overhang_samples = 32;
constexpr int usual_stretch = 8192;
constexpr int usual_beam_bins = 128;
constexpr int bins_a_band = 4;
constexpr int most_binned_channels = 16; // more antennas have nulls to spare for echoes
constexpr int widest_margin = bin_beams::margin_for(bins_a_band * max_bands);
constexpr float level_return = 0.02F; // of a port's gain towards 1, in each stretch
constexpr int longest_rest = 64;
constexpr double longest_rest_s = 0.25;

//! The gain that makes the new weights continue the old, as both hear the samples around the
//! stretch's start. It is 1 unless they clearly hear one waveform at two gains, so that chance
//! does not add up.
sample step_between(const Eigen::VectorXcf& old, const Eigen::VectorXcf& fresh,
                    const held_samples& samples)
{
    constexpr float least_step = 0.1F;
    constexpr float least_coherence = 0.8F;
    constexpr int reach = fading_margin;
    if ((fresh - old).norm() < least_step / 2 * fresh.norm())
        return 1;
    Eigen::Matrix<sample, 2 * reach, 1> before, after;
    samples.combine(old, -reach, 2 * reach, before.data());
    samples.combine(fresh, -reach, 2 * reach, after.data());
    const sample match = after.normalized().dot(before.normalized());
    if (!(std::norm(match) > least_coherence))
        return 1;
    const sample gain = std::polar(before.norm() / after.norm(), std::arg(match));
    return std::abs(gain - 1.F) > least_step ? gain : 1;
}

} // namespace

beamformer::beamformer(int channels, int ports) : d_input(channels, widest_margin), d_ports(ports)
{
    prepare_for(1);
}

void beamformer::prepare_for(int bands)
{
    int bins = usual_beam_bins;
    while (bins < bins_a_band * require_range("a result's bands", bands, 1, max_bands))
        bins *= 2;
    if (std::exchange(d_bin_count, bins) == bins)
        return;
    if (d_next > 0)
        refuse("Beamform's results changed to ", bands, " bands while it ran");
    d_margin = std::max(bin_beams::margin_for(bins), fading_margin);
    d_longest = std::max(usual_stretch, 8 * d_margin);
}

void beamformer::hold(const sample* const* in, int count)
{
    const std::int64_t held = d_input.end() - d_next;
    if (static_cast<double>((held + count) * d_input.channels()) > 4 * max_window_samples)
        refuse("Beamform holds ", held, " samples a channel, and no result comes for them");
    d_input.append(in, 0, count);
}

void beamformer::steer(const recovery_result& result)
{
    const extent& span = result.sensed.span;
    prepare_for(span.bands);
    const auto end = static_cast<std::int64_t>(span.sample_start + span.sample_count);
    if (d_windows.empty() || d_windows.back().end != end) {
        if (!d_windows.empty())
            d_windows.back().complete = true;
        d_windows.push_back(d_latest);
    }
    window& now = d_windows.back();
    now.end = end;
    now.bands = span.bands;
    now.complete = span.band + 1 >= span.bands;
    now.continues = !span.starts_segment;
    now.sample_rate = span.sample_rate;
    if (!result.skipped) {
        now.beams.erase(std::remove_if(now.beams.begin(), now.beams.end(),
                                       [&](const beam& old) { return old.band == span.band; }),
                        now.beams.end());
        const int count = std::min(result.source_count, d_input.channels());
        for (int j = 0; j < count; ++j) {
            const source& found = result.sources[j];
            const int others = result.interference_rank - found.interferer;
            if (found.port >= 0 && found.port < static_cast<int>(d_ports.size()))
                now.beams.push_back({ found.port, span.band, found.id, result.signatures.col(j),
                                      result.weights.col(j), count == 1, j > 0 || others > 0,
                                      j == count - 1 });
        }
    }
    if (now.complete)
        d_latest = now;
}

void beamformer::run(int ports, const handler& take)
{
    for (; !d_windows.empty() && d_windows.front().complete; d_windows.pop_front()) {
        window& now = d_windows.front();
        while (d_next < std::min(now.end, d_length)) { // in equal stretches
            const std::int64_t left = std::min(now.end, d_length) - d_next;
            const auto count = static_cast<int>(left / ((left + d_longest - 1) / d_longest));
            if (d_input.end() < d_next + count + overhang_samples + d_margin)
                return;
            form(now, count, ports, take);
            now.continues = true;
        }
    }
}

void beamformer::finish(int ports, const handler& take)
{
    d_length = d_input.end();
    d_input.append(nullptr, 0, overhang_samples + d_margin);
    if (!d_windows.empty()) {
        d_windows.back().complete = true;
        d_latest = d_windows.back();
    }
    d_latest.end = d_length;
    d_latest.continues = true;
    d_windows.push_back(d_latest);
    run(ports, take);
}

void beamformer::form(const window& now, int count, int ports, const handler& take)
{
    const held_samples samples{ d_input, d_next, count + overhang_samples };
    d_out.resize(samples.count);
    d_analysed = false;
    for (int port = 0; port < ports; ++port) {
        port_state& state = d_ports[port];
        const beam* source = nullptr; // among sub-bands, the one that already had the port
        for (const beam& each : now.beams)
            if (each.port == port && (source == nullptr || each.id == state.id))
                source = &each;
        if (const std::uint32_t id = source != nullptr ? source->id : 0; id != state.id)
            state = { id };

        bool followed = false;
        if (source == nullptr)
            std::fill(d_out.begin(), d_out.end(), sample());
        else if (now.bands > 1)
            form_bands(now, port, samples);
        else
            followed = form_whole_band(*source, now, samples, state);
        join(state, count, followed, now.continues);
        take(port, state.id, d_out.data(), count);
    }
    d_next += count;
    d_input.drop_before(d_next - d_margin);
}

bin_beams& beamformer::analysed(const held_samples& samples)
{
    if (!d_bins)
        d_bins.emplace(d_input.channels(), d_bin_count, d_longest + overhang_samples);
    if (!std::exchange(d_analysed, true))
        d_bins->analyse(samples);
    return *d_bins;
}

//! Returns whether it followed fading.
bool beamformer::form_whole_band(const beam& source, const window& now, const held_samples& samples,
                                 port_state& state)
{
    const bool due = --state.wait < 0;
    Eigen::VectorXcf weights = source.weights.cast<sample>();
    samples.combine(weights, 0, samples.count, d_out.data());
    std::vector<const cvector*> others;
    for (const beam& other : now.beams)
        if (&other != &source)
            others.push_back(&other.weights);
    remove_leaks(samples, others, weights, d_out.data());
    if (now.continues && !state.followed && state.weights.size() > 0)
        state.gain *= step_between(state.weights, weights, samples);
    state.weights = weights;

    const bool followed =
        due && (source.alone || state.followed) &&
        follow_fading(samples, source.signature, source.outpowered || !source.alone, d_out.data());
    bool binned = false;
    if (due && !followed && source.outpowered && d_input.channels() <= most_binned_channels) {
        analysed(samples).learn(samples, samples.count - overhang_samples);
        binned = d_bins->null_in_bins(weights.cast<cdouble>(), source.weakest, d_bin_weights);
    }
    if (binned)
        d_bins->synthesise(d_bin_weights, d_out.data());

    if (due) {
        const double longest =
            std::fmin(longest_rest, longest_rest_s * now.sample_rate / samples.count);
        state.wait = state.rest =
            binned || followed ? 0 : static_cast<int>(std::min(2.0 * state.rest + 1, longest));
    }
    return followed;
}

// A band's weights reach halfway into an idle neighbour, since a bin is a soft edge.
void beamformer::form_bands(const window& now, int port, const held_samples& samples)
{
    d_bin_weights.setZero(d_input.channels(), d_bin_count);
    const double width = static_cast<double>(d_bin_count) / now.bands;
    for (const double reach : { width, width / 2 })
        for (const beam& source : now.beams) {
            const int bands_up = source.band - now.bands / 2;
            const double centre =
                d_bin_count * 1.5 + bands_up * width; // a turn up, to stay positive
            for (auto bin = std::lround(centre - reach);
                 source.port == port && bin <= std::lround(centre + reach); ++bin)
                d_bin_weights.col(bin % d_bin_count) = source.weights.cast<sample>();
        }
    analysed(samples).synthesise(d_bin_weights, d_out.data());
}

void beamformer::join(port_state& state, int count, bool followed, bool continues)
{
    Eigen::Map<Eigen::VectorXcf> out(d_out.data(), count + overhang_samples);
    const Eigen::Map<const Eigen::VectorXcf> before(
        state.overhang.data(), continues ? static_cast<Eigen::Index>(state.overhang.size()) : 0);
    if (followed || state.followed)
        state.gain = std::polar(1.F, std::arg(out.head(before.size()).dot(before)));
    state.followed = followed;
    if (state.gain != sample(1)) {
        out *= state.gain;
        state.gain *= std::pow(std::abs(state.gain), -level_return);
    }
    for (Eigen::Index t = 0; t < before.size(); ++t)
        out(t) =
            before(t) + (static_cast<float>(t) + 0.5F) / overhang_samples * (out(t) - before(t));
    state.overhang.assign(d_out.begin() + count, d_out.end());
}

} // namespace gr::subspace
