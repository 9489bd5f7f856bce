// SPDX-License-Identifier: GPL-3.0-or-later
#include "common/require.h"

#include <gnuradio/subspace/sensing/settings.h>

#include <cmath>

namespace gr::subspace {

averaging averaging_named(const std::string& name)
{
    return static_cast<averaging>(
        require_choice("averaging", name, { "block", "sliding", "exponential" }));
}

int checked_channels(long channels)
{
    return static_cast<int>(require_range("channels", channels, 2, max_channels));
}

sensing_settings sensing_settings::resolved(int channels) const
{
    checked_channels(channels);
    sensing_settings full = *this;
    full.frame_len = frame_len.value_or(64 * channels);
    if (channel.wanted() && !frame_len) { // frames shorten, to a quarter, for prompt decisions
        constexpr double decisions_a_second = 8;
        const double prompt =
            channel.resolved().channel_rate / decisions_a_second / std::max(frames, 1);
        full.frame_len = static_cast<int>(std::clamp(prompt, 16.0 * channels, 64.0 * channels));
    }
    require_range("frame_len", *full.frame_len, 4, max_frame_len);
    require_range("frames", frames, 1, max_frames);
    require_range("bands", bands, 1, max_bands);
    full.hop = hop.value_or(average == averaging::block ? frames : 1);
    require_range("hop", *full.hop, 1, frames);
    if (average == averaging::block && full.hop < frames)
        full.average = averaging::sliding;

    if (dimension)
        require_range("dimension", *dimension, 0, channels);
    require_range("tolerance_db", tolerance_db, 0, 20);
    require_range("false_alarm", false_alarm, 1e-12, 0.2);
    require_range("threads", threads, 1, max_threads);
    if (!std::isnan(sample_rate))
        require_positive("sample_rate", sample_rate);
    if (!std::isnan(frequency_hz))
        require_range("frequency", frequency_hz, 0, 1e15);

    const double window = static_cast<double>(*full.frame_len) * frames;
    require_range("frame_len x frames", window, 4, max_window_samples);
    require_range("frame_len x frames x bands x channels", window * bands * channels, 1,
                  max_window_samples);
    require_range("frames x bands x channels^2", 1.0 * frames * bands * channels * channels, 1,
                  max_window_entries);
    if (noise.size() > 0 && noise.rows() != channels)
        refuse("noise has ", noise.rows(), " channels, but must have ", channels);
    full.calibration = calibration.at_rate(sample_rate);
    calibration.check(channels);
    return full;
}

} // namespace gr::subspace
