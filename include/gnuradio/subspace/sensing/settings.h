// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/array/calibration.h>
#include <gnuradio/subspace/bands/tuning.h>

#include <optional>
#include <string>

namespace gr::subspace {

//! How the frames' projectors are averaged.
enum class averaging {
    block,       //!< windows that follow each other
    sliding,     //!< the last `frames` frames, every `hop` frames
    exponential, //!< weights that fall by 1 - 2 / (frames + 1) a frame, every `hop` frames
};

//! From the enumerator's name. Throws std::invalid_argument for any other.
averaging averaging_named(const std::string& name);

constexpr int max_frame_len = 1 << 24;
constexpr int max_frames = 4096;
constexpr int max_bands = 1024;
constexpr int max_threads = 64;
constexpr double max_window_samples = 1 << 27; //!< over all channels and bands
constexpr double max_window_entries = 1 << 24; //!< of the covariances of all frames and bands

//! Returns it, or throws std::invalid_argument.
int checked_channels(long channels);

//! The settings of the whole sensing chain. Each stage reads its own.
struct sensing_settings {
    std::optional<int> frame_len; //!< samples a frame, in each band; 64 a channel if empty
    int frames = 16;              //!< frames a window
    int bands = 1;                //!< sub-bands to count in
    averaging average = averaging::block;
    std::optional<int> hop; //!< frames between decisions; if empty 1, or `frames` in block windows

    std::optional<int> dimension; //!< of every frame's subspace; found from the frame if empty
    double tolerance_db = 1;      //!< by which noise may be stronger in one direction
    bool remove_dc = true;

    //! Receiver noise alone, [channels, samples]. Giving it turns on the calibrated mode.
    sample_matrix noise;
    double false_alarm = 1e-3; //!< per decision, in the calibrated mode

    //! These two win over `rx_rate` and `rx_freq` tags, unless the first tag agrees with them.
    double sample_rate = unknown;
    double frequency_hz = unknown;
    double assumed_frequency_hz = unknown; //!< holds while neither a setting nor a tag gives one
    int threads = 1;

    //! If wanted, only this channel is analysed, and lengths and positions count its samples.
    tuning channel;

    gr::subspace::calibration calibration; //!< for Align to apply; a file's name will do
    std::optional<antenna_array> array;    //!< a delay that its size can explain is no slip
    bool realign = true;                   //!< whether slipped channels are looked for

    //! A copy with `frame_len` and `hop` filled in. Throws std::invalid_argument for a bad setting.
    sensing_settings resolved(int channels) const;

    //! A capture from the same receiver, aligned and tuned to `channel`. Needs `sample_rate`.
    sample_matrix tuned(const sample_view& samples) const;

    //! What is left for the stages behind Align and Tune. Their rate and frequency are unknown.
    sensing_settings behind_tuning() const;
};

} // namespace gr::subspace
