// SPDX-License-Identifier: GPL-3.0-or-later
#include "array/aligned_stretches.h"
#include "common/require.h"
#include "frame_stream.h"

#include <gnuradio/subspace/array/aligned_copy.h>
#include <gnuradio/subspace/sensing/order_fitting.h>
#include <gnuradio/subspace/sensing/projector_average.h>
#include <gnuradio/subspace/sensing/sense.h>

#include <algorithm>

namespace gr::subspace {
namespace {

constexpr int most_window_frames = 16;

//! The stages of the blocks, on one window. `measure(analyser, rules, band)` feeds the first.
template <class Measure>
sensed_window sense_one_window(int n, int frames, std::uint64_t length, Measure measure)
{
    sensing_settings settings;
    settings.frames = frames;
    worker_pool no_pool(1);
    window_analyser analyser(n, frames, no_pool);
    band_state band(n, frames, settings.remove_dc);
    band.statistics.emplace_back(n);
    analysis_rules rules;
    rules.tolerance = std::pow(10, settings.tolerance_db / 10);
    measure(analyser, rules, band);

    order_fitter fitter(n);
    const decision* sensed = nullptr;
    projector_average average(n, settings,
                              [&](const mean_projector& mean) { sensed = &fitter.decide(mean); });
    const sample_window shape{ nullptr, 0, length, frames };
    for (int index = 0; index < frames; ++index) {
        frame_subspace& frame = band.subspaces[index];
        frame.span.sample_start = shape.frame_start(index);
        frame.span.sample_count = shape.frame_length(index);
        frame.span.starts_segment = index == 0;
        if (band.overloaded)
            frame.span.untrusted = distrust::overload;
        average.add(frame);
    }
    band.statistics[0].span = sensed->span;
    return { *sensed, std::move(band.statistics[0]) };
}

} // namespace

int fewest_input_samples(int bands)
{
    return (fewest_samples + (bands > 1 ? channeliser::lookahead : 0)) * bands;
}

std::vector<decision> sense(const sample_view& samples, const sensing_settings& settings)
{
    const int n = checked_channels(samples.rows());
    if (settings.channel.wanted()) {
        sensing_settings rest = settings.resolved(n).behind_tuning();
        rest.sample_rate = settings.sample_rate / settings.channel.decimation(settings.sample_rate);
        rest.frequency_hz = settings.frequency_hz +
                            settings.channel.offset_hz(settings.sample_rate, settings.frequency_hz);
        return sense(settings.tuned(samples), rest);
    }
    std::vector<decision> decisions;
    std::vector<projector_average> averages;
    frame_stream stream(n, settings, [&](const frame_subspace& frame, const frame_statistics*) {
        averages[frame.span.band].add(frame);
    });
    std::vector<order_fitter> fitters;
    for (int band = 0; band < settings.bands; ++band) {
        fitters.emplace_back(n);
        averages.emplace_back(n, settings, [&](const mean_projector& mean) {
            decisions.push_back(fitters[mean.span.band].decide(mean));
        });
    }
    const double crossing = settings.array ? settings.array->crossing_samples(settings.sample_rate,
                                                                              settings.frequency_hz)
                                           : 0;
    for_each_aligned(samples, settings.calibration.at_rate(settings.sample_rate), settings.realign,
                     crossing,
                     [&](const sample* const* rows, std::size_t count, const slip_change& slips) {
                         stream.set_delays(slips.delays);
                         stream.push(rows, 0, count);
                     });
    stream.cut();
    for (projector_average& average : averages)
        average.finish();
    if (decisions.empty())
        refuse("there are ", samples.cols(), " samples a channel, but a decision needs at least ",
               fewest_input_samples(settings.bands));
    return decisions;
}

sensed_window sense_window(const sample_view& samples)
{
    const int n = checked_channels(samples.rows());
    const auto length = static_cast<std::size_t>(
        require_range("samples", samples.cols(), fewest_samples, max_window_samples / n));
    const int frames = std::clamp(static_cast<int>(length) / (64 * n), 1, most_window_frames);
    const aligned_copy aligned(samples, {}, true);
    const std::vector<const sample*> rows = row_pointers(aligned.samples());
    return sense_one_window(n, frames, length, [&](auto& analyser, auto& rules, band_state& band) {
        analyser.analyse({ rows.data(), 0, length, frames }, rules, band, nullptr);
        if (!aligned.slips().empty())
            for (frame_subspace& frame : band.subspaces)
                mark_slips(aligned.slips().back().delays, frame.channels);
    });
}

sensed_window sense_covariance(const cmatrix& covariance, double snapshots)
{
    const int n = checked_channels(covariance.rows());
    if (covariance.cols() != n)
        refuse("the covariance is ", n, " by ", covariance.cols(), ", but must be square");
    const auto length =
        static_cast<std::uint64_t>(require_range("snapshots", snapshots, fewest_samples, 1e15));
    return sense_one_window(n, 1, length, [&](auto& analyser, auto& rules, band_state& band) {
        band.remove_dc = false;
        analyser.analyse(covariance, length, rules, band);
    });
}

} // namespace gr::subspace
