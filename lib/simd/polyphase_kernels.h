// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstddef>

namespace gr::subspace::simd {

constexpr int polyphase_taps = 24;  //!< a branch
constexpr int polyphase_rows = 8;   //!< outputs a call
constexpr int polyphase_slack = 16; //!< floats that a row may be read or written past its end

struct polyphase_kernels {
    //! out[m stride + c] = sum over p of taps[p stride + c] in[(m + p) width + c], for c under
    //! `width` and m under `polyphase_rows`. `stride` is a multiple of the slack.
    void (*filter)(const float* in, const float* taps, std::ptrdiff_t width, std::ptrdiff_t stride,
                   float* out);
};

} // namespace gr::subspace::simd
