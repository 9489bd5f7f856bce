// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "programme.h"

#include <gnuradio/subspace/simulation/emitter.h>

namespace gr::subspace::simulation {

//! An endless waveform of unit power around 0 Hz.
class modulator
{
public:
    modulator(const emitter& settings, const random_source& random);

    void next_block(sample* out);

private:
    void read_pulses(sample* out, std::size_t count);
    void shape_batch();

    modulation d_kind;
    double d_bandwidth;
    random_source d_random;
    programme d_programme;
    std::vector<stream_filter> d_phases; //!< of the pulse; one per sample of a symbol
    std::vector<sample> d_symbols;
    std::vector<sample> d_filtered;
    std::vector<sample> d_shaped;
    std::size_t d_read = 0;
    double d_fm_phase = 0;
};

} // namespace gr::subspace::simulation
