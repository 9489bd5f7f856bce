// SPDX-License-Identifier: GPL-3.0-or-later
#include "polyphase_kernels.h"
#include "dispatch.h"
#include "vectors.h"

namespace gr::subspace::simd {
namespace {

// Each input row is loaded once and feeds all the outputs that it belongs to.
void filter(const float* in, const float* taps, std::ptrdiff_t width, std::ptrdiff_t stride,
            float* out)
{
    for (std::ptrdiff_t column = 0; column < width; column += lanes<float>) {
        vec<float> sums[polyphase_rows] = {};
#pragma GCC unroll 32
        for (int row = 0; row < polyphase_taps + polyphase_rows - 1; ++row) {
            const vec<float> x = load(in + row * width + column);
#pragma GCC unroll 8
            for (int m = 0; m < polyphase_rows; ++m)
                if (row >= m && row - m < polyphase_taps)
                    sums[m] += load(taps + (row - m) * stride + column) * x;
        }
        for (int m = 0; m < polyphase_rows; ++m)
            store(out + m * stride + column, sums[m]);
    }
}

} // namespace

template <>
const polyphase_kernels& kernels_built_for<polyphase_kernels, SUBSPACE_ISA>()
{
    static const polyphase_kernels table{ filter };
    return table;
}

} // namespace gr::subspace::simd
