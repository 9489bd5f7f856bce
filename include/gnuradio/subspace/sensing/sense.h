// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/sensing/items.h>
#include <gnuradio/subspace/sensing/settings.h>

namespace gr::subspace {

//! The fewest samples, in each band, on which a decision can be made.
constexpr int fewest_samples(int channels) { return 2 * channels + 12; }

//! The same at the input, where the filter bank needs some more.
int fewest_input_samples(int channels, int bands);

//! The sensing chain on samples in memory: one decision for each window and band. A short last
//! window gets one if it holds a frame. Throws std::invalid_argument if no decision can be made.
std::vector<decision> sense(const sample_view& samples, const sensing_settings& settings = {});

struct sensed_window {
    decision sensed;
    frame_statistics statistics; //!< the mean over the frames, with the sum of their snapshots
};

//! All the samples as one window of up to 16 frames. Needs `fewest_samples`.
sensed_window sense_window(const sample_view& samples);

} // namespace gr::subspace
