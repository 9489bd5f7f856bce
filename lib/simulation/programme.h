// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "signals.h"

#include <gnuradio/subspace/simulation/emitter.h>

#include <functional>

namespace gr::subspace::simulation {

//! Gives one sample after another of an endless waveform of about unit power around 0 Hz.
using programme = std::function<sample()>;

//! Whether the kind is one of those that `make_programme` makes: voice and all after it.
inline bool has_programme(modulation kind) { return kind >= modulation::voice; }

//! `bandwidth` is a fraction of the rate at which samples are drawn, and `sweep` is in samples.
programme make_programme(modulation kind, double bandwidth, double sweep,
                         const random_source& random);

} // namespace gr::subspace::simulation
