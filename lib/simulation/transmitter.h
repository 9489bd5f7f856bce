// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "modulator.h"

#include <gnuradio/subspace/simulation/scene.h>

namespace gr::subspace::simulation {

//! Throws std::invalid_argument if an array of this size cannot receive the emitter.
void check_emitter(const emitter& settings, int channels);

//! One emitter on the air: its waveform, its schedule and its ways to the array.
class transmitter
{
public:
    transmitter(const scene_settings& scene, int index, const random_source& paths,
                const random_source& samples);

    //! The waveform carries on unless its kind or bandwidth changes.
    void change(const emitter& settings);

    //! Adds the block at `position` to the channels' rows, and writes what was sent.
    void transmit(std::uint64_t position, sample_matrix& rows, sample* sent);

    cvector signature() const { return d_signatures.rowwise().sum(); }
    std::vector<sample> symbols(std::size_t count) const;

private:
    void add_scatter();
    void aim(std::uint64_t position);
    void shift(std::uint64_t position, sample* block);
    void gate(std::uint64_t position, sample* block) const;
    void add_paths(std::uint64_t position, sample_matrix& rows, int first, int count);

    emitter d_settings;
    rmatrix d_positions; //!< in wavelengths
    int d_frame_len;
    random_source d_paths;
    random_source d_samples; //!< as the modulator got it
    random_source d_fading;
    modulator d_modulator;
    std::vector<std::pair<int, double>> d_routes; //!< the distinct delays and Dopplers, ascending
    cmatrix d_signatures;                         //!< [channels, routes]
    std::vector<sample> d_shifted;                //!< the block, at one route's Doppler
    std::vector<sample> d_history;                //!< ends with the newest block
    std::vector<sample> d_rotation;               //!< the frequency offset over one block
    double d_rotation_offset = unknown;
    double d_phase;
};

} // namespace gr::subspace::simulation
