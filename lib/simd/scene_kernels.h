// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstddef>
#include <cstdint>

namespace gr::subspace::simd {

//! Side-by-side xoshiro128++ generators. Their number is fixed, so that every instruction set
//! draws the same samples.
constexpr int noise_streams = 16;
struct noise_state {
    std::uint32_t words[4][noise_streams]; // NOLINT(modernize-avoid-c-arrays): no templates here
};

//! Complex samples are interleaved floats, and `count` counts complex samples.
struct scene_kernels {
    //! Circular Gaussian noise of power `amplitude` squared.
    void (*gaussian)(noise_state& state, float amplitude, float* out, std::size_t count);

    //! out += (real + j imag) in
    void (*add_scaled)(const float* in, float real, float imag, float* out, std::size_t count);

    //! out[t] = sum over k of taps[k] in[t + k], with real taps.
    void (*correlate)(const float* in, const float* taps, std::size_t tap_count, float* out,
                      std::size_t count);
};

} // namespace gr::subspace::simd
