// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstddef>

namespace gr::subspace::simd {

//! On runs of `length` interleaved complex numbers, with any alignment.
struct waveform_kernels {
    //! result[k] is the sum of a[t + k step] conj(b[t]), for k under `count`. The step may be a
    //! lag, or that from one row of a matrix to the next.
    void (*correlate)(const float* a, std::ptrdiff_t step, int count, const float* b,
                      std::ptrdiff_t length, double* result);

    //! Adds `weight` B B^H to the lower triangle of `sum`, and perhaps to some entries above it.
    //! B is [n, columns]; both go by column.
    void (*add_gram)(const double* b, int n, int columns, double weight, double* sum);
};

} // namespace gr::subspace::simd
