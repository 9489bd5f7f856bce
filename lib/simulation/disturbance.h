// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "impairments.h"
#include "signals.h"

namespace gr::subspace::simulation {

//! The bursts and impulses that nobody wants counted.
class disturbance
{
public:
    disturbance(const impairments& faults, int channels, int frame_len, random_source hardware,
                const random_source& samples);

    //! Adds the block at `position` to the channels' rows.
    void add(std::uint64_t position, sample_matrix& rows);

private:
    //! Picks a given number of the frames of every cycle, at random.
    struct frame_lottery {
        double per_cycle;
        double left = 0;
        bool picked = false;

        void draw(int frame_in_cycle, random_source& random);
    };

    void begin_frame(std::uint64_t frame);
    void add_wave(const cvector& signature, double power_db, sample_matrix& rows, int first,
                  int count);
    void add_impulses(sample_matrix& rows, int first, int count);

    int d_frame_len;
    double d_spark_chance;
    random_source d_random;
    frame_lottery d_bursts;
    frame_lottery d_jams;
    frame_lottery d_impulses;
    cvector d_burst_signature;
    cvector d_fixed_signature;
    std::vector<sample> d_wave;
};

} // namespace gr::subspace::simulation
