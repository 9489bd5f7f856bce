// SPDX-License-Identifier: GPL-3.0-or-later
#include "waveform_kernels.h"
#include "dispatch.h"
#include "vectors.h"

namespace gr::subspace::simd {
namespace {

void correlate(const float* a, const float* b, std::ptrdiff_t length, double* result)
{
    constexpr std::ptrdiff_t step = lanes<float>;
    constexpr int chains = 4;
    vec<float> straight[chains] = {};
    vec<float> crossed[chains] = {};
    std::ptrdiff_t t = 0;
    for (; t + chains * step <= 2 * length; t += chains * step) {
        for (int k = 0; k < chains; ++k) {
            const vec<float> x = load(a + t + k * step);
            const vec<float> y = load(b + t + k * step);
            straight[k] += x * y;
            crossed[k] += x * swap_pairs(y);
        }
    }
    const vec<float> sums[] = { (straight[0] + straight[1]) + (straight[2] + straight[3]),
                                ((crossed[0] + crossed[1]) + (crossed[2] + crossed[3])) *
                                    alternating_signs<float>() };
    float totals[step];
    sum_lanes<float>(sums, totals);
    for (; t < 2 * length; t += 2) {
        totals[0] += a[t] * b[t] + a[t + 1] * b[t + 1];
        totals[1] += a[t + 1] * b[t] - a[t] * b[t + 1];
    }
    result[0] = totals[0];
    result[1] = totals[1];
}

void add_scaled(const float* x, float re, float im, std::ptrdiff_t length, float* sum)
{
    const vec<float> crossed = alternating_signs<float>() * im;
    std::ptrdiff_t t = 0;
    for (; t + lanes<float> <= 2 * length; t += lanes<float>) {
        const vec<float> value = load(x + t);
        store(sum + t, load(sum + t) + value * re + swap_pairs(value) * crossed);
    }
    for (; t < 2 * length; t += 2) {
        sum[t] += x[t] * re - x[t + 1] * im;
        sum[t + 1] += x[t + 1] * re + x[t] * im;
    }
}

template <class Vector>
void add_gram_entries(const double* b, std::ptrdiff_t height, int columns, std::ptrdiff_t at,
                      std::ptrdiff_t j, double weight, Vector signs, double* sum)
{
    Vector straight{};
    Vector crossed{};
    Vector x;
    for (int k = 0; k < columns; ++k, b += height) {
        __builtin_memcpy(&x, b + at, sizeof x);
        straight += x * b[j];
        crossed += x * b[j + 1];
    }
    __builtin_memcpy(&x, sum + at, sizeof x);
    x += (straight - swap_pairs(crossed) * signs) * weight;
    __builtin_memcpy(sum + at, &x, sizeof x);
}

void add_gram(const double* b, int n, int columns, double weight, double* sum)
{
    using two = double __attribute__((vector_size(16)));
    constexpr std::ptrdiff_t step = lanes<double>;
    const std::ptrdiff_t height = 2 * static_cast<std::ptrdiff_t>(n);
    for (std::ptrdiff_t j = 0; j < height; j += 2, sum += height) {
        std::ptrdiff_t end = height;
        for (; end > j && end >= step; end -= step)
            add_gram_entries(b, height, columns, end - step, j, weight, alternating_signs<double>(),
                             sum);
        for (; end > j; end -= 2)
            add_gram_entries(b, height, columns, end - 2, j, weight, two{ -1, 1 }, sum);
    }
}

} // namespace

template <>
const waveform_kernels& kernels_built_for<waveform_kernels, SUBSPACE_ISA>()
{
    static const waveform_kernels table{ correlate, add_scaled, add_gram };
    return table;
}

} // namespace gr::subspace::simd
