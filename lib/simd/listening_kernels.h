// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstddef>

namespace gr::subspace::simd {

constexpr int tap_group = 8; //!< complex numbers that fill the widest vector

//! Spectra of n channels. Bin b of channel c in spectrum m is at values + (m n + c) stride + 2 b.
struct spectra_job {
    const float* values;
    std::ptrdiff_t stride;
    int spectra;
    int n;
    int bins; //!< a multiple of `tap_group`
};

//! Complex numbers are pairs of floats.
struct listening_kernels {
    //! out[k] = sum over t of h[t] in[k step + t]. `taps` holds each real part of h twice, and then
    //! each imaginary part twice. `tap_count` is a multiple of `tap_group`.
    void (*decimate)(const float* in, std::ptrdiff_t step, const float* taps, int tap_count,
                     std::ptrdiff_t count, float* out);

    //! sums[i (i + 1) / 2 + j][b] = sum over the spectra of X_i[b] conj(X_j[b]), for j <= i.
    void (*correlate_bins)(const spectra_job& job, float* sums);

    //! out[b] = sum over c of conj(weights[c][b]) X_c[b], for the job's first spectrum.
    void (*combine_bins)(const spectra_job& job, const float* weights, float* out);
};

} // namespace gr::subspace::simd
