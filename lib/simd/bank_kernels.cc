// SPDX-License-Identifier: GPL-3.0-or-later
#include "bank_kernels.h"
#include "dispatch.h"

namespace gr::subspace::simd {
namespace {

void fold(const float* in, const float* taps, int length, float* out)
{
    // The next spectrum's new samples come from memory while this one is transformed.
    constexpr int cache_line = 16;
    for (int i = 0; i < length / 2; i += cache_line)
        __builtin_prefetch(in + 2 * length + i, 0, 2);
#pragma omp simd
    for (int i = 0; i < length; ++i)
        out[i] = in[i] * taps[i] + in[length + i] * taps[length + i];
}

void add_products(const float* in, const float* taps, int length, float* sums)
{
#pragma omp simd
    for (int i = 0; i < length; ++i)
        sums[i] += in[i] * taps[i];
}

} // namespace

template <>
const bank_kernels& kernels_built_for<bank_kernels, SUBSPACE_ISA>()
{
    static const bank_kernels table{ fold, add_products };
    return table;
}

} // namespace gr::subspace::simd
