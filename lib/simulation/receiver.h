// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tuner.h"

namespace gr::subspace::simulation {

//! Everything between the antennas and the samples: cables, noise, filters, mixers, converters.
class receiver
{
public:
    receiver(const impairments& faults, const rmatrix& positions, int frame_len, double noise_power,
             const random_source& hardware, const random_source& samples);

    //! How many samples later than the air its output is.
    int latency() const { return d_latency; }

    //! Turns the block at `position` in the channels' rows into what the radio delivers.
    void receive(std::uint64_t position, sample_matrix& rows);

private:
    struct channel {
        double noise_amplitude;
        sample gain;
        sample image;
        sample dc;
        float step_gain = 1;
    };

    void lay_cables(random_source hardware);
    void add_noise(sample_matrix& rows);
    void mix_down(sample_matrix& rows) const;
    void step_gains(std::uint64_t position, sample_matrix& rows);
    void quantise(sample_matrix& rows) const;

    impairments d_faults;
    int d_size;
    int d_frame_len;
    int d_latency = 0;
    random_source d_random;
    antennas d_antennas;
    tuners d_tuners;
    std::vector<channel> d_channels;
    std::vector<stream_filter> d_cables;
    std::vector<stream_filter> d_low_passes;
    cvector d_noisy_direction;
    sample_matrix d_noise;
    sample_matrix d_scratch;
};

} // namespace gr::subspace::simulation
