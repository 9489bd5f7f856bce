// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "impairments.h"
#include "signals.h"

namespace gr::subspace::simulation {

//! What the antennas add: noise from the whole sky, and coupling into their neighbours.
class antennas
{
public:
    //! `positions` are in wavelengths.
    antennas(const impairments& faults, const rmatrix& positions, double noise_power,
             const random_source& samples);

    void receive(sample_matrix& rows);

private:
    void add_mixed(const cmatrix& mixing, sample_matrix& rows) const; //!< rows += mixing d_block

    cmatrix d_sky;      //!< a root of the sky's covariance, or empty
    cmatrix d_coupling; //!< [to, from], or empty
    random_source d_random;
    sample_matrix d_block;
};

//! What real tuners add: spurs, ripple that differs between the channels, and roll-off.
class tuners
{
public:
    tuners(const impairments& faults, int channels, double noise_power, random_source hardware);

    int latency() const { return d_latency; }

    void receive(std::uint64_t position, sample_matrix& rows);

private:
    struct spur {
        double frequency;
        cvector amplitudes;
        std::vector<sample> wave; //!< over one block
    };

    std::vector<spur> d_spurs;
    cmatrix d_ripple;        //!< [channels, taps], or empty
    sample_matrix d_history; //!< [channels, taps - 1 + block]
    std::vector<stream_filter> d_roll_offs;
    int d_latency = 0;
};

} // namespace gr::subspace::simulation
