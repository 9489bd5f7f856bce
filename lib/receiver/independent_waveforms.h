// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "excerpt.h"

namespace gr::subspace {

//! How many unrelated waveforms the rows of `beams` mix. Each also holds noise like `noise`.
//!
//! If emitters are mixed without delay, one unmixing makes the covariance diagonal at every lag.
//! A waveform and its filtered copy stay correlated at some lag under any unmixing, so they count
//! once.
int count_independent_waveforms(const sample_matrix& beams, const waveform& noise);

//! Whether two beams stay as correlated as an echo of about this lag would leave them.
bool holds_an_echo(const sample_matrix& pair, int lag);

} // namespace gr::subspace
