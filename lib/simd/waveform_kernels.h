// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstddef>

namespace gr::subspace::simd {

//! On runs of `length` interleaved complex numbers, with any alignment.
struct waveform_kernels {
    //! result[k] is the sum of a[t + k] conj(b[t]), for k under `lags`.
    void (*correlate)(const float* a, const float* b, std::ptrdiff_t length, int lags,
                      double* result);

    //! Adds `weight` B B^H to the lower triangle of `sum`, and perhaps to some entries above it.
    //! B is [n, columns]; both go by column.
    void (*add_gram)(const double* b, int n, int columns, double weight, double* sum);
};

} // namespace gr::subspace::simd
