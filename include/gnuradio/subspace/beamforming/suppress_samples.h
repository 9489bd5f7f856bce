// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/types.h>

#include <optional>

namespace gr::subspace {

constexpr int usual_suppress_bins = 256;

//! What the reference antenna would hear without the signals that stand above the noise, in step
//! with the input. It takes 2 to 64 channels, and needs no geometry and no calibration.
//!
//! `bins` is a power of two: echoes must be late by much less than so many samples. Without a
//! `reference` it takes channel 0, or another if that is deaf. Input that is not finite counts as
//! 0.
Eigen::VectorXcf suppress_samples(const sample_view& samples, int bins = usual_suppress_bins,
                                  std::optional<int> reference = {});

} // namespace gr::subspace
