// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "training.h"

#include <gnuradio/subspace/sensing/pooled_statistics.h>

#include <optional>

namespace gr::subspace {

//! One band's frames on their way to a noise model, and what it has learnt of the interference.
class band_noise
{
public:
    band_noise(int channels, trained_interference interference, int training_windows);

    //! Frames come in order. Throws std::invalid_argument if they pile up with no decision.
    void add(const frame_statistics& frame);

    void drop_frames() { d_waiting = d_end = 0; }
    //! Whether all of a window's frames have come.
    bool covers(const extent& window) const;

    //! Completes a model from its decision. Windows come in order, and may overlap.
    void complete(noise_estimator& estimator, noise_model& model);

    void train(int windows);
    void set_interference(const trained_interference& interference);

private:
    frame_statistics& waiting(std::size_t k) { return d_frames[(d_first + k) % d_frames.size()]; }
    void learn(noise_estimator& estimator, const frame_statistics& window, int count);

    int d_channels;
    std::vector<frame_statistics> d_frames; //!< a ring that only grows
    std::size_t d_first = 0;
    std::size_t d_waiting = 0;
    std::uint64_t d_end = 0; //!< of the last frame
    pooled_statistics d_pool;

    trained_interference d_interference;
    int d_training_windows;
    std::optional<noise_model> d_lesson; //!< the mean of the current run of training windows
};

} // namespace gr::subspace
