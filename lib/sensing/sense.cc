// SPDX-License-Identifier: GPL-3.0-or-later
#include "common/require.h"
#include "frame_stream.h"

#include <gnuradio/subspace/array/aligned_copy.h>
#include <gnuradio/subspace/sensing/order_fitting.h>

#include <gnuradio/subspace/sensing/projector_average.h>
#include <gnuradio/subspace/sensing/sense.h>

#include <algorithm>

namespace gr::subspace {
namespace {

//! The chain of the `sensing` block. `observe` sees each window's statistics if it is set.
std::vector<decision> run_chain(const sample_view& samples, const sensing_settings& settings,
                                const std::function<void(const frame_statistics&)>& observe)
{
    const int n = checked_channels(samples.rows());
    std::vector<decision> decisions;
    std::vector<projector_average> averages;
    frame_stream stream(n, settings,
                        [&](const frame_subspace& frame, const frame_statistics* statistics) {
                            averages[frame.span.band].add(frame);
                            if (statistics != nullptr)
                                observe(*statistics);
                        });
    if (observe)
        stream.want_statistics(true);

    std::vector<order_fitter> fitters;
    for (int band = 0; band < settings.bands; ++band) {
        fitters.emplace_back(n);
        averages.emplace_back(n, settings, [&](const mean_projector& mean) {
            decisions.push_back(fitters[mean.span.band].decide(mean));
        });
    }
    const aligned_copy aligned(samples, settings.calibration, settings.realign);
    const std::vector<const sample*> rows = row_pointers(aligned.samples());
    for (const slip_change& change : aligned.slips()) {
        stream.push(rows.data(), stream.position(), change.sample_start - stream.position());
        stream.set_delays(change.delays);
    }
    stream.push(rows.data(), stream.position(), samples.cols() - stream.position());
    stream.cut();
    for (projector_average& average : averages)
        average.finish();
    if (decisions.empty())
        refuse("there are ", samples.cols(), " samples a channel, but a decision on ", n,
               " channels needs at least ", fewest_input_samples(n, settings.bands));
    return decisions;
}

} // namespace

int fewest_input_samples(int channels, int bands)
{
    return (fewest_samples(channels) + (bands > 1 ? channeliser::lookahead : 0)) * bands;
}

std::vector<decision> sense(const sample_view& samples, const sensing_settings& settings)
{
    return run_chain(samples, settings, nullptr);
}

sensed_window sense_window(const sample_view& samples)
{
    const int n = checked_channels(samples.rows());
    require_range("samples", samples.cols(), fewest_samples(n), max_window_samples / n);
    sensing_settings settings;
    settings.frames = std::clamp(static_cast<int>(samples.cols()) / (64 * n), 1, 16);
    settings.frame_len = static_cast<int>(samples.cols()) / settings.frames;

    frame_statistics pooled(n);
    const auto keep = [&](const frame_statistics& window) {
        if (window.span.sample_start == 0)
            pooled = window;
    };
    return { run_chain(samples, settings, keep).front(), pooled };
}

} // namespace gr::subspace
