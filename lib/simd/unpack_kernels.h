// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstddef>

namespace gr::subspace::simd {

struct sample_format {
    char kind = 'f'; //!< 'f' for floating point, 'i' for signed and 'u' for offset integers
    int bytes = 4;   //!< of one component
    bool complex = true;
    bool big_endian = false;
};

struct unpack_kernels {
    //! From `count` snapshots of at most 1024 interleaved channels to a row of float pairs per
    //! channel, starting at pair `offset`. Integers are scaled to [-1, 1).
    void (*unpack)(const sample_format& format, const void* from, int channels, std::size_t count,
                   float* const* to, std::size_t offset);
};

} // namespace gr::subspace::simd
