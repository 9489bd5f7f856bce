// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstddef>

namespace gr::subspace::simd {

constexpr int most_channels = 256;

//! Complex numbers are pairs of reals, and matrices go by column. Nothing needs alignment.
struct moments_job {
    const float* const* channels; //!< [n] streams
    std::size_t offset;           //!< first sample to read
    std::size_t length;           //!< at least 1
    int n;

    double* mean;       //!< [n] complex
    double* covariance; //!< [n, n] complex, about that mean

    const float* dc = nullptr; //!< [n] complex, if that is to be taken off the samples first
};

//! Both return the mean of |x|^4 over the snapshots x, which betrays impulses.
struct moments_kernels {
    double (*fast)(const moments_job&); //!< sums at most 512 samples in float, and those in double
    double (*precise)(const moments_job&);
};

} // namespace gr::subspace::simd
