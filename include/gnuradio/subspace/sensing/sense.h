// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/sensing/items.h>
#include <gnuradio/subspace/sensing/settings.h>

namespace gr::subspace {

//! The fewest samples, in each band, on which a decision can be made.
constexpr int fewest_samples = 8;

//! The same at the input, where the filter bank needs some more.
int fewest_input_samples(int bands);

//! The sensing chain on samples in memory: one decision for each window and band. A short last
//! window gets one if it holds a frame. Throws std::invalid_argument if no decision can be made.
std::vector<decision> sense(const sample_view& samples, const sensing_settings& settings = {});

struct sensed_window {
    decision sensed;
    frame_statistics statistics; //!< the mean over the frames, with the sum of their snapshots
};

//! All the samples as one window of up to 16 frames. Needs `fewest_samples`.
sensed_window sense_window(const sample_view& samples);

//! A Hermitian covariance as a window of one frame. Needs `fewest_samples` snapshots. With no
//! waveforms to go by, the noise is taken as white in time, and ghosts count as emitters.
sensed_window sense_covariance(const cmatrix& covariance, double snapshots);

} // namespace gr::subspace
