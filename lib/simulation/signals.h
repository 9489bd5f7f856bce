// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "simd/scene_kernels.h"

#include <gnuradio/subspace/types.h>

#include <cmath>
#include <cstdint>
#include <vector>

//! \file
//! The building blocks of simulated signals: randomness, filters and mixing.

namespace gr::subspace::simulation {

//! A scene is made this many samples at a time, whatever its user asks for.
constexpr int block_samples = 1024;

inline double amplitude_of_db(double db) { return std::pow(10.0, db / 20); }

//! Gives the same numbers with every standard library, which <random>'s distributions do not.
class random_source
{
public:
    explicit random_source(std::uint64_t seed);

    //! An independent source that depends only on this one's seed and on `label`.
    random_source branch(std::uint64_t label) const;

    std::uint64_t bits();
    double uniform(double lowest = 0, double highest = 1);
    cdouble phasor();
    cdouble gaussian(); //!< circular, of unit power
    sample qpsk_symbol();
    void fill_gaussian(cvector& vector);
    void fill_gaussian(sample* out, std::size_t count, double amplitude = 1);

private:
    std::uint64_t d_seed;
    std::uint64_t d_counter;
    simd::noise_state d_noise{};
};

//! out += gain in
void add_scaled(const sample* in, cdouble gain, sample* out, std::size_t count);

//! Taps of unit energy that pass `bandwidth`, a fraction of the sample rate, around 0 Hz.
std::vector<float> low_pass_taps(double bandwidth);

//! Taps of unit energy that delay by half their length plus `fraction` of a sample.
std::vector<float> fractional_delay_taps(double fraction);

//! Taps of unit energy.
std::vector<float> root_raised_cosine_taps(int samples_per_symbol);

//! A filter with real taps on a stream that arrives in blocks, behind a whole delay.
class stream_filter
{
public:
    stream_filter(const std::vector<float>& taps, int delay, int block_length = block_samples);

    void apply(sample* block);

private:
    std::vector<float> d_reversed_taps;
    std::vector<sample> d_history; //!< ends with the newest block
    int d_block_length;
};

//! Calls `visit(first, count, into_frame)` on each stretch of a block that lies in one frame.
template <class Visit>
void for_each_frame_part(std::uint64_t position, int frame_len, Visit visit)
{
    for (int first = 0; first < block_samples;) {
        const auto into_frame = static_cast<int>((position + first) % frame_len);
        const int count = std::min(block_samples - first, frame_len - into_frame);
        visit(first, count, into_frame);
        first += count;
    }
}

} // namespace gr::subspace::simulation
