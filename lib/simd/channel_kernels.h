// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstddef>

namespace gr::subspace::simd {

//! Sums over two channels a and b, each without its mean.
struct link_sums {
    double power = 0;       //!< of |a|^2
    double other_power = 0; //!< of |b|^2
    double aligned = 0;     //!< |sum of a conj(b)|
    double one_off = 0;     //!< the larger of the same with b one sample earlier or later
};

//! Loops over single channels. Complex samples are pairs of floats.
struct channel_kernels {
    //! `count` is a multiple of 32; reads one more sample of `b` at either end.
    link_sums (*correlate_link)(const float* a, const float* b, int count);

    //! out[t] = scale * sum over k of taps[k] in[t + k spacing], with real taps and complex scale.
    void (*filter)(const float* in, std::size_t count, const float* taps, int tap_count,
                   int spacing, const float* scale, float* out);

    //! energies[t] += |scale (in[t] - offset)|^2
    void (*add_energies)(const float* in, int count, const float* offset, float scale,
                         float* energies);

    //! Of a multiple of 16 values.
    float (*lower_median)(const float* values, int count);

    //! The gains that bring energies down to `limit`, or to 0 if they exceed `blank_above`.
    void (*limiting_gains)(const float* energies, int count, float limit, float blank_above,
                           float* gains);

    //! out[t] = gains[t] (in[t] - offset), with real gains.
    void (*weigh)(const float* in, int count, const float* offset, const float* gains, float* out);

    //! The last pass of a Fourier transform of radix 4, on four spectra of `length` in a row, which
    //! is a multiple of 8. Twiddle k is exp(sign 2 pi j k / 4 length).
    void (*join_quarters)(float* spectra, int length, const float* twiddles, int sign);
};

} // namespace gr::subspace::simd
