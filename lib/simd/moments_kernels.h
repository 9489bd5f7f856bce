// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstddef>

namespace gr::subspace::simd {

//! Complex numbers are pairs of reals, and matrices go by column. Nothing but `scratch` needs
//! alignment.
struct moments_job {
    const float* const* channels; //!< [n] streams
    std::size_t offset;           //!< first sample to read
    std::size_t length;           //!< at least 1
    int n;
    const float* pivot; //!< [n] complex, taken off first so that DC costs no precision
    void* scratch;      //!< `scratch_bytes(n)`, aligned to 64

    double* mean;       //!< [n] complex
    double* covariance; //!< [n, n] complex, about that mean
};

struct moments_kernels {
    std::size_t (*scratch_bytes)(int n);

    //! Both return the mean of |x - pivot|^4, which betrays impulses.
    //! `fast` sums at most 1024 samples in float before it goes to double.
    double (*fast)(const moments_job&);
    double (*precise)(const moments_job&);
};

} // namespace gr::subspace::simd
