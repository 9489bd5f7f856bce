// SPDX-License-Identifier: GPL-3.0-or-later
#include "channel_kernels.h"

#include "dispatch.h"
#include "vectors.h"

namespace gr::subspace::simd {

namespace {

using floats = vec<float>;
constexpr int width = lanes<float>;

inline floats repeat_pair(float even, float odd)
{
    floats pairs;
    for (int i = 0; i < width; ++i)
        pairs[i] = i % 2 ? odd : even;
    return pairs;
}

inline double sum_lanes(floats values, int first = 0, int step = 1)
{
    float sum = 0;
    for (int i = first; i < width; i += step)
        sum += values[i];
    return sum;
}

inline floats mean_pair(const float* samples, int count)
{
    floats sum = {};
    for (int i = 0; i < 2 * count; i += width)
        sum += load(samples + i);
    return repeat_pair(static_cast<float>(sum_lanes(sum, 0, 2) / count),
                       static_cast<float>(sum_lanes(sum, 1, 2) / count));
}

link_sums correlate_link(const float* a, const float* b, int count)
{
    const floats mean_a = mean_pair(a, count), mean_b = mean_pair(b, count);
    const floats signs = repeat_pair(1, -1);
    floats power = {}, other_power = {}, real[3] = {}, imag[3] = {};
    for (int i = 0; i < 2 * count; i += width) {
        const floats x = load(a + i) - mean_a, turned = swap_pairs(x);
        power += x * x;
        for (int lag = 0; lag < 3; ++lag) {
            const floats y = load(b + i + 2 * (lag - 1)) - mean_b;
            real[lag] += x * y;
            imag[lag] += turned * y;
            if (lag == 1)
                other_power += y * y;
        }
    }
    double magnitude[3];
    for (int lag = 0; lag < 3; ++lag) {
        const double re = sum_lanes(real[lag]), im = sum_lanes(imag[lag] * signs);
        magnitude[lag] = __builtin_sqrt(re * re + im * im);
    }
    return { sum_lanes(power), sum_lanes(other_power), magnitude[1],
             magnitude[0] > magnitude[2] ? magnitude[0] : magnitude[2] };
}

//! Filters `Vectors` whole vectors.
template <int Vectors>
inline void filter_vectors(const float* in, const float* taps, int tap_count, int spacing,
                           floats scale_real, floats scale_imag, float* out)
{
    floats sums[Vectors] = {};
    for (int k = 0; k < tap_count; ++k, in += 2 * spacing)
        for (int v = 0; v < Vectors; ++v)
            sums[v] += taps[k] * load(in + v * width);
    for (int v = 0; v < Vectors; ++v) {
        floats turned = swap_pairs(sums[v]) * scale_imag;
        store(out + v * width, turned + sums[v] * scale_real);
    }
}

void filter(const float* in, std::size_t count, const float* taps, int tap_count, int spacing,
            const float* scale, float* out)
{
    const floats real = repeat_pair(scale[0], scale[0]), imag = repeat_pair(-scale[1], scale[1]);
    const std::size_t total = 2 * count;
    std::size_t i = 0;
    for (; i + 8 * width <= total; i += 8 * width)
        filter_vectors<8>(in + i, taps, tap_count, spacing, real, imag, out + i);
    // The rest goes through the same arithmetic, so that rounding does not depend on `count`.
    for (; i < total; i += width) {
        const std::size_t bytes = (total - i < width ? total - i : width) * sizeof(float);
        floats sum = {};
        for (int k = 0; k < tap_count; ++k) {
            floats part = {};
            __builtin_memcpy(&part, in + i + 2 * k * spacing, bytes);
            sum += taps[k] * part;
        }
        floats turned = swap_pairs(sum) * imag;
        turned = turned + sum * real;
        __builtin_memcpy(out + i, &turned, bytes);
    }
}

} // namespace

template <>
const channel_kernels& kernels_built_for<channel_kernels, SUBSPACE_ISA>()
{
    static constexpr channel_kernels table = { correlate_link, filter };
    return table;
}

} // namespace gr::subspace::simd
