// SPDX-License-Identifier: GPL-3.0-or-later
#include "bank_kernels.h"
#include "dispatch.h"
#include "vectors.h"

namespace gr::subspace::simd {
namespace {

//! Lanes First, First, First + 1, First + 1, ...
template <int First, int... Index>
inline vec<float> doubled(vec<float> x)
{
    if constexpr (sizeof...(Index) < lanes<float>) {
        return doubled<First, Index..., sizeof...(Index)>(x);
    } else {
        return vec<float>{ x[First + Index / 2]... };
    }
}

void fold(const float* in, const float* taps, int length, float* out)
{
    // The loop is bound by the cache's bandwidth, so each tap is stored once and doubled here.
    constexpr int width = lanes<float>;
    int i = 0;
    for (; i + 2 * width <= length; i += 2 * width) {
        const vec<float> early = load(taps + i / 2);
        const vec<float> late = load(taps + (length + i) / 2);
        store(out + i, load(in + i) * doubled<0>(early) + load(in + length + i) * doubled<0>(late));
        store(out + i + width, load(in + i + width) * doubled<width / 2>(early) +
                                   load(in + length + i + width) * doubled<width / 2>(late));
    }
    for (; i < length; ++i)
        out[i] = in[i] * taps[i / 2] + in[length + i] * taps[(length + i) / 2];
    // The next spectrum's new samples come from memory while this one is transformed.
    constexpr int cache_line = 16;
    for (i = 0; i < length / 2; i += cache_line)
        __builtin_prefetch(in + 2 * length + i, 0, 2);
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
