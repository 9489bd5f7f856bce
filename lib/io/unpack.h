// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "simd/dispatch.h"
#include "simd/unpack_kernels.h"

#include <gnuradio/subspace/types.h>

namespace gr::subspace {

//! Converts `count` interleaved snapshots into `to[c][offset...]`.
inline void unpack_samples(const simd::sample_format& format, const void* from, int channels,
                           std::size_t count, sample* const* to, std::size_t offset = 0)
{
    simd::kernels<simd::unpack_kernels>().unpack(format, from, channels, count,
                                                 reinterpret_cast<float* const*>(to), offset);
}

} // namespace gr::subspace
