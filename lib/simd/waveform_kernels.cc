// SPDX-License-Identifier: GPL-3.0-or-later
#include "waveform_kernels.h"
#include "dispatch.h"
#include "vectors.h"

namespace gr::subspace::simd {
namespace {

template <int Lags>
void correlate_tile(const float* a, std::ptrdiff_t apart, const float* b, std::ptrdiff_t length,
                    double* result)
{
    constexpr std::ptrdiff_t step = lanes<float>;
    constexpr int ways =
        Lags < 3 ? 4 / Lags : 1; // sums in flight, to hide the multiplier's latency
    vec<float> parts[ways][2 * Lags] = {};
    const auto add = [&](std::ptrdiff_t at, vec<float>* to) {
        const vec<float> y = load(b + at);
        const vec<float> turned = swap_pairs(y);
#pragma GCC unroll 5
        for (int k = 0; k < 2 * Lags; k += 2) {
            const vec<float> x = load(a + at + k * apart);
            to[k] += x * y;
            to[k + 1] += x * turned;
        }
    };
    std::ptrdiff_t t = 0;
    for (; t + ways * step <= 2 * length; t += ways * step)
#pragma GCC unroll 4
        for (int way = 0; way < ways; ++way)
            add(t + way * step, parts[way]);
    for (; t + step <= 2 * length; t += step)
        add(t, parts[0]);
    vec<float> sums[2 * Lags] = {};
#pragma GCC unroll 10
    for (int k = 0; k < 2 * Lags; ++k) {
#pragma GCC unroll 4
        for (int way = 0; way < ways; ++way)
            sums[k] += parts[way][k];
        if (k % 2 == 1)
            sums[k] *= alternating_signs<float>();
    }
    float totals[2 * Lags + step];
    sum_lanes<float>(sums, totals);
    for (int k = 0; k < 2 * Lags; k += 2) {
        result[k] = totals[k];
        result[k + 1] = totals[k + 1];
        for (std::ptrdiff_t u = t; u < 2 * length; u += 2) {
            const float* const x = a + u + k * apart;
            result[k] += x[0] * b[u] + x[1] * b[u + 1];
            result[k + 1] += x[1] * b[u] - x[0] * b[u + 1];
        }
    }
}

template <int Lags = 5>
void correlate(const float* a, std::ptrdiff_t step, int count, const float* b,
               std::ptrdiff_t length, double* result)
{
    for (; count >= Lags; count -= Lags, a += 2 * Lags * step, result += 2 * Lags)
        correlate_tile<Lags>(a, step, b, length, result);
    if constexpr (Lags > 1)
        correlate<Lags - 1>(a, step, count, b, length, result);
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
    static const waveform_kernels table{ correlate<>, add_gram };
    return table;
}

} // namespace gr::subspace::simd
