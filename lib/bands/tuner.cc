// SPDX-License-Identifier: GPL-3.0-or-later
#include "tuner.h"

#include "common/require.h"
#include "common/row_pointers.h"
#include "common/windowed_sinc.h"
#include "simd/dispatch.h"
#include "simd/listening_kernels.h"

#include <gnuradio/subspace/interruption.h>

namespace gr::subspace {
namespace {

constexpr double voice_channel_hz = 12500;
constexpr double rate_per_bandwidth = 1.25; // leaves the filter's edges room under half the rate
constexpr double stop_band_db = 80;
constexpr int most_decimation = 1 << 20;
constexpr int most_oversampling = 256;
constexpr int tuner_piece = 16384; // samples that go through both stages while in the cache
constexpr int turn_run = 256;
constexpr double dc_memory = 16384; // output samples: about a second of a voice channel

//! Half of Kaiser's length, for an edge of this width.
int reach_for(double edge) { return static_cast<int>((stop_band_db - 7) / (28.7 * edge)) + 1; }

//! The first stage need only keep out what would alias into the second's output.
double first_edge(int first_step, int decimation) { return 1.0 / first_step - 1.0 / decimation; }

//! The first stage's share of the decimation that takes the fewest products.
int cheapest_first_step(int decimation, double edge)
{
    const auto products = [&](int first) {
        constexpr int overhead = 16; // a sum's lanes are added up, and it is stored
        const double last = (reach_for(edge * first) + overhead) / static_cast<double>(decimation);
        return last + (first > 1 ? (reach_for(first_edge(first, decimation)) + overhead) /
                                       static_cast<double>(first)
                                 : 0);
    };
    int best = 1;
    for (int first = 2; first <= decimation / 2; ++first)
        if (decimation % first == 0 && products(first) < products(best))
            best = first;
    return best;
}

} // namespace

tuning tuning::resolved() const
{
    tuning full;
    full.tune_hz = require_range("tune", std::isnan(tune_hz) ? 0 : tune_hz, -1e15, 1e15);
    full.bandwidth_hz =
        require_positive("bandwidth", std::isnan(bandwidth_hz) ? voice_channel_hz : bandwidth_hz);
    const double least = rate_per_bandwidth * full.bandwidth_hz;
    full.channel_rate =
        require_range("channel_rate", std::isnan(channel_rate) ? least : channel_rate, least,
                      most_oversampling * full.bandwidth_hz);
    return full;
}

double tuning::offset_hz(double sample_rate, double centre_hz) const
{
    const double wanted = resolved().tune_hz;
    for (const double offset : { wanted - centre_hz, wanted })
        if (std::abs(offset) <= sample_rate / 2)
            return offset;
    if (std::isnan(centre_hz))
        refuse("tune is ", wanted,
               " Hz, but the centre frequency is unknown: give it, or an offset within ±",
               sample_rate / 2, " Hz");
    refuse("tune is ", wanted, " Hz, but the band runs from ", centre_hz - sample_rate / 2, " to ",
           centre_hz + sample_rate / 2, " Hz");
}

// Of the factors that waste under a fifth, the largest that has two stages and gives a whole rate.
int tuning::decimation(double sample_rate) const
{
    if (std::isnan(sample_rate))
        refuse("tuning needs the sample rate, but neither a setting nor the input gives it");
    const tuning full = resolved();
    require_range("bandwidth", full.bandwidth_hz, sample_rate / most_decimation, sample_rate);
    const int most = std::max(1, static_cast<int>(sample_rate / full.channel_rate + 1e-9));
    for (int factor = most; 5 * factor > 4 * most; --factor)
        if (std::fmod(sample_rate, factor) == 0)
            return factor;
    return most < 16 ? most : most / 4 * 4;
}

tuner::tuner(int channels, int decimation, double offset, double bandwidth, bool remove_dc)
    : d_decimation(decimation), d_edge(bandwidth * (rate_per_bandwidth - 1) / 2),
      d_remove_dc(remove_dc), d_output(channels, 0), d_turns(turn_run), d_dc(channels)
{
    const auto add_stage = [&](int step, double edge) {
        d_stages.push_back({ step, reach_for(edge), sample_queue(channels, reach_for(edge)), {} });
    };
    const int first = cheapest_first_step(decimation, d_edge);
    if (first > 1)
        add_stage(first, first_edge(first, decimation));
    add_stage(decimation / first, d_edge * first);
    retune(offset, bandwidth);
}

double tuner::widest_bandwidth() const
{
    return d_decimation > 1 ? 1.0 / d_decimation - 2 * d_edge : 1;
}

void tuner::retune(double offset, double bandwidth)
{
    stage& last = d_stages.back();
    const int first = d_decimation / last.step;
    if (first > 1)
        d_stages.front().design(offset, 1.0 / first);
    for (int c = 0; c < last.input.channels(); ++c) // the old channel would alias into the new
        std::fill(last.input.at(c, last.input.begin()), last.input.at(c, last.input.end()),
                  sample());
    last.design(offset * first,
                std::min((std::min(bandwidth, widest_bandwidth()) + d_edge) * first, 1.0));
    d_turn = offset * d_decimation;
    for (int k = 0; k < turn_run; ++k)
        d_turns[k] = sample(std::polar(1.0, -2 * pi * d_turn * k));
    d_holds_dc = d_remove_dc && std::abs(offset) < bandwidth / 2 + d_edge;
    d_dc_samples = 0;
    cut();
}

void tuner::stage::design(double offset, double width)
{
    const std::vector<float> shape =
        windowed_sinc(2 * reach + 1, width, kaiser_beta_for(stop_band_db));
    const std::size_t padded =
        (shape.size() + simd::tap_group - 1) / simd::tap_group * simd::tap_group;
    taps.assign(4 * padded, 0);
    for (int k = 0; k <= 2 * reach; ++k) {
        const sample tap(cdouble(shape[k]) * std::polar(1.0, -2 * pi * offset * (k - reach)));
        std::fill_n(&taps[2L * k], 2, tap.real());
        std::fill_n(&taps[2 * (padded + k)], 2, tap.imag());
    }
}

std::int64_t tuner::stage::due(std::int64_t input_end) const
{
    const std::int64_t last_centre = input_end + reach - static_cast<std::int64_t>(taps.size() / 4);
    return last_centre < 0 ? 0 : last_centre / step + 1 - produced;
}

//! From the queue, or from from[c][first...].
void tuner::stage::filter(std::int64_t count, sample_queue& out, const sample* const* from,
                          std::int64_t first)
{
    const std::int64_t start = out.grow(count);
    for (int c = 0; count > 0 && c < input.channels(); ++c)
        simd::kernels<simd::listening_kernels>().decimate(
            reinterpret_cast<const float*>(from ? from[c] + first
                                                : input.at(c, produced * step - reach)),
            step, taps.data(), static_cast<int>(taps.size() / 4), count,
            reinterpret_cast<float*>(out.at(c, start)));
    produced += count;
    input.drop_before(produced * step - reach);
}

// Only the two ends of the new samples go through the queue; the rest is read where it lies.
void tuner::stage::pass(const sample* const* in, std::int64_t first, std::int64_t count,
                        sample_queue& out)
{
    const auto span = static_cast<std::int64_t>(taps.size() / 4);
    const std::int64_t origin = input.end() - first, end = input.end() + count;
    const bool in_place = in != nullptr && count > 2 * span;
    input.append(in, first, in_place ? span : count);
    filter(due(input.end()), out);
    if (!in_place)
        return;
    filter(due(end), out, in, produced * step - reach - origin);
    input.restart_at(produced * step - reach);
    input.append(in, input.end() - origin, end - input.end());
}

// The splash has the filter's own shape, so this takes 40 dB off it.
float tuner::gain_at(std::int64_t position) const
{
    const stage& last = d_stages.back();
    const double away = std::abs(static_cast<double>(position * d_decimation - d_break)) *
                        last.step / d_decimation / last.reach;
    return away < 1 ? static_cast<float>(std::pow(std::sin(pi / 2 * away), 4)) : 1;
}

// At the start the splash lies in one frame of a whole window, and a fade would only lose signal.
void tuner::fade_at_break(std::int64_t first, std::int64_t count)
{
    for (std::int64_t k = first; d_break > 0 && k < first + count; ++k) {
        const float gain = gain_at(k);
        if (gain == 1 && k * d_decimation > d_break)
            return;
        for (int c = 0; c < d_output.channels(); ++c)
            *d_output.at(c, k) *= gain;
    }
}

// A running mean, of the samples that no break has touched.
void tuner::remove_dc(std::int64_t first, std::int64_t count)
{
    for (std::int64_t k = first; k < first + count; ++k) {
        const bool whole = gain_at(k) == 1;
        d_dc_samples = std::min(d_dc_samples + (whole ? 1 : 0), dc_memory);
        const double share = 1 / std::max(d_dc_samples, 1.0);
        for (int c = 0; c < d_output.channels(); ++c) {
            sample& value = *d_output.at(c, k);
            if ((whole || d_dc_samples == 0) && std::isfinite(std::norm(value)))
                d_dc[c] += share * (cdouble(value) - d_dc[c]);
            value -= sample(d_dc[c]);
        }
    }
}

void tuner::mix_down(std::int64_t first, std::int64_t count)
{
    std::array<sample, turn_run> turns;
    const auto times = [](sample a, sample b) { // without the library's care for infinities
        return sample(a.real() * b.real() - a.imag() * b.imag(),
                      a.real() * b.imag() + a.imag() * b.real());
    };
    for (std::int64_t at = first, part = 0; at < first + count; at += part) {
        const std::int64_t into = at % turn_run;
        part = std::min(turn_run - into, first + count - at);
        const sample start(
            std::polar(1.0, -2 * pi * std::fmod(d_turn * static_cast<double>(at - into), 1.0)));
        for (int k = 0; k < part; ++k)
            turns[k] = times(start, d_turns[into + k]);
        for (int c = 0; c < d_output.channels(); ++c)
            std::transform(turns.data(), turns.data() + part, d_output.at(c, at),
                           d_output.at(c, at), times);
    }
}

void tuner::push(const sample* const* in, std::size_t first, std::size_t count, const handler& take)
{
    stage& last = d_stages.back();
    for (std::size_t done = 0; done < count; done += tuner_piece) {
        const auto part =
            static_cast<std::int64_t>(std::min<std::size_t>(tuner_piece, count - done));
        if (d_stages.size() > 1)
            d_stages.front().pass(in, static_cast<std::int64_t>(first + done), part, last.input);
        else
            last.input.append(in, first + done, part);
        const std::int64_t start = last.produced;
        const std::int64_t ready = std::min(last.due(last.input.end()), d_limit - start);
        if (ready == 0)
            continue;
        last.filter(ready, d_output);
        if (d_holds_dc)
            remove_dc(start, ready);
        fade_at_break(start, ready);
        mix_down(start, ready);
        take(d_output.view(start, ready));
        d_output.drop_before(start + ready);
    }
}

void tuner::finish(const handler& take)
{
    d_limit = (d_stages.front().input.end() + d_decimation - 1) / d_decimation;
    cut();
    while (produced() < d_limit)
        push(nullptr, 0, tuner_piece, take);
}

sample_matrix tune_samples(const sample_view& samples, const tuning& channel, double sample_rate,
                           double centre_hz, bool remove_dc)
{
    const int decimation = channel.decimation(sample_rate);
    const int n = static_cast<int>(require_range("channels", samples.rows(), 1, max_channels));
    tuner stream(n, decimation, channel.offset_hz(sample_rate, centre_hz) / sample_rate,
                 channel.resolved().bandwidth_hz / sample_rate, remove_dc);
    sample_matrix tuned(n, (samples.cols() + decimation - 1) / decimation);
    const auto keep = [&](const sample_view& part) {
        check_interruption();
        tuned.middleCols(stream.produced() - part.cols(), part.cols()) = part;
    };
    stream.push(row_pointers(samples).data(), 0, samples.cols(), keep);
    stream.finish(keep);
    return tuned;
}

} // namespace gr::subspace
