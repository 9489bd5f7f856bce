// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/array/slip_finder.h>

#include <functional>

namespace gr::subspace {

//! Gets `count` aligned samples of each channel, and the slips that hold for them, whose
//! `sample_start` is where they began to.
using stretch_handler =
    std::function<void(const sample* const* rows, std::size_t count, const slip_change& slips)>;

//! Hands on samples in memory, in order, as Align would. Those that it would not change come as
//! they lie, in the longest stretches that there are.
void for_each_aligned(const sample_view& samples, const calibration& known, bool realign,
                      double crossing_samples, const stretch_handler& handler);

} // namespace gr::subspace
