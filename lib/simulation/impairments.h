// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <string>
#include <vector>

namespace gr::subspace::simulation {

//! Bursts and duty cycles are stated as so many frames out of this number.
constexpr int frames_per_cycle = 16;

//! An entry of a list such as "gain:3, dc".
struct named_term {
    std::string name;
    std::vector<double> values;
};

std::vector<named_term> split_terms(const std::string& list);

//! How strong each fault is; 0 is off.
struct impairments {
    explicit impairments(const std::string& list);

    double burst_frames = 0;
    double jam_frames = 0;
    double impulse_frames = 0;
    double spark_percent = 0;
    double heavy_tail = 0;
    double common_step_db = 0;
    double channel_step_db = 0;
    double gain_db = 0;
    double phase_deg = 0;
    double noise_db = 0;
    double directional_noise_db = 0;
    double dc_amplitude = 0;
    double oversampling = 0;
    double iq_image = 0;
    double noise_lsb = 0;
    double skew_samples = 0;
    double slip_samples = 0;
    double dead_channels = 0;
    double unplugged_channels = 0;
    double sky_db = 0;
    double coupling = 0;
    double spurs = 0;
    double ripple_db = 0;
    double passband = 0;

private:
    void apply(const named_term& term);
};

} // namespace gr::subspace::simulation
