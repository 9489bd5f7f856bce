// SPDX-License-Identifier: GPL-3.0-or-later
#include "band_noise.h"

#include "common/require.h"

#include <gnuradio/subspace/sensing/settings.h>

namespace gr::subspace {

band_noise::band_noise(int channels, trained_interference interference, int training_windows)
    : d_channels(channels), d_pool(channels), d_interference(std::move(interference)),
      d_training_windows(training_windows)
{
}

void band_noise::add(const frame_statistics& frame)
{
    if (d_waiting == d_frames.size()) {
        if (static_cast<double>(d_waiting) * (d_channels * d_channels + 16) >
            2 * max_window_entries)
            refuse("Noise Subspace holds ", d_waiting, " frames, and no decision comes for them");
        std::rotate(d_frames.begin(), d_frames.begin() + static_cast<std::ptrdiff_t>(d_first),
                    d_frames.end());
        d_first = 0;
        d_frames.resize(d_waiting + 1 + d_waiting / 2, frame);
    }
    waiting(d_waiting++) = frame;
    d_end = frame.span.sample_start + frame.span.sample_count;
}

bool band_noise::covers(const extent& window) const
{
    return d_end >= window.sample_start + window.sample_count;
}

void band_noise::complete(noise_estimator& estimator, noise_model& model)
{
    extent& span = model.sensed.span;
    for (; d_waiting > 0 && waiting(0).span.sample_start < span.sample_start; --d_waiting)
        d_first = (d_first + 1) % d_frames.size();
    if (d_training_windows > 0) {
        span.training = true;
        d_training_windows -= d_training_windows < std::numeric_limits<int>::max();
    }

    const std::uint64_t end = span.sample_start + span.sample_count;
    for (std::size_t k = 0; k < d_waiting && waiting(k).span.sample_start < end; ++k)
        d_pool.add(waiting(k));
    model.heard = d_pool.take();
    if (span.training)
        learn(estimator, model.heard, model.sensed.count);
    else
        d_lesson.reset();
    estimator.complete(model, d_interference);
}

void band_noise::learn(noise_estimator& estimator, const frame_statistics& window, int count)
{
    if (!(window.snapshots > 0))
        return;
    noise_model& lesson = d_lesson ? *d_lesson : d_lesson.emplace(d_channels);
    lesson.heard.snapshots += window.snapshots;
    const double share = window.snapshots / lesson.heard.snapshots;
    lesson.heard.covariance += share * (window.covariance - lesson.heard.covariance);
    lesson.heard.noise += share * (window.noise - lesson.heard.noise);
    lesson.sensed.count = std::max(lesson.sensed.count, count);
    estimator.complete(lesson);
    d_interference = trained_interference(lesson);
}

void band_noise::train(int windows)
{
    d_training_windows = windows;
    d_lesson.reset();
}

void band_noise::set_interference(const trained_interference& interference)
{
    d_interference = interference;
    train(0);
}

} // namespace gr::subspace
