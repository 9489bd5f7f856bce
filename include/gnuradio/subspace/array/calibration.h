// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/types.h>

#include <vector>

namespace gr::subspace {

//! The largest slip that is searched for, and the largest delay in a calibration.
constexpr int max_slip = 4096;

//! What one receiver channel does to its antenna's signal s:
//! x(t) = 10^(gain_db / 20) exp(j phase) s(t - delay_samples).
struct channel_response {
    double gain_db = 0;
    double phase_deg = 0;       //!< at the tuned frequency
    double delay_samples = 0;   //!< negative means early
    double coherence = unknown; //!< with channel 0 when it was measured; 1 is perfect
};

struct calibration {
    std::vector<channel_response> channels;
    double frequency_hz = unknown;
    double sample_rate = unknown;
    double time_s = unknown; //!< Unix time
};

constexpr int min_calibration_samples = 1024;

//! Measures each channel against channel 0, from one signal that all of them receive.
//!
//! `pilot_response` is the steering vector of a pilot; leave it empty for a splitter or a noise
//! source. A tone cannot show delay, so it gives gain and phase alone. Throws
//! std::invalid_argument, naming the channel, if one does not share the signal.
std::vector<channel_response> measure_channels(const sample_view& samples,
                                               const cvector& pilot_response = {});

} // namespace gr::subspace
