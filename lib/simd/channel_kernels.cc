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

inline floats mean_pair(const float* samples, int count)
{
    floats parts[4] = {}; // in flight together, to hide the adder's latency
    for (int i = 0; i < 2 * count; i += 4 * width)
        for (int k = 0; k < 4; ++k)
            parts[k] += load(samples + i + k * width);
    const floats sum = (parts[0] + parts[1]) + (parts[2] + parts[3]);
    float totals[2 + width];
    sum_lanes<float>({ sum * repeat_pair(1, 0), sum * repeat_pair(0, 1) }, totals);
    return repeat_pair(totals[0], totals[1]) * (1.F / static_cast<float>(count));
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
    float totals[8 + width];
    sum_lanes<float>({ real[0], real[1], real[2], imag[0] * signs, imag[1] * signs, imag[2] * signs,
                       power, other_power },
                     totals);
    double magnitude[3];
    for (int lag = 0; lag < 3; ++lag) {
        const double re = totals[lag], im = totals[3 + lag];
        magnitude[lag] = __builtin_sqrt(re * re + im * im);
    }
    return { totals[6], totals[7], magnitude[1],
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

void add_energies(const float* __restrict in, int count, const float* offset, float scale,
                  float* __restrict energies)
{
    for (std::ptrdiff_t t = 0; t < count; ++t) {
        const float re = (in[2 * t] - offset[0]) * scale, im = (in[2 * t + 1] - offset[1]) * scale;
        energies[t] += re * re + im * im;
    }
}

// Counting ranks is many times quicker than std::nth_element, whose every branch is a guess.
float lower_median(const float* values, int count)
{
    floats best = floats{} - __builtin_inff();
    for (int first = 0; first < count; first += width) {
        const floats candidates = load(values + first);
        vec<int> below = {};
        for (int i = 0; i < count; ++i)
            below -= values[i] < candidates;
        best = ((2 * below < count) & (candidates > best)) ? candidates : best;
    }
    float median = best[0];
    for (int lane = 1; lane < width; ++lane)
        median = best[lane] > median ? best[lane] : median;
    return median;
}

void limiting_gains(const float* __restrict energies, int count, float limit, float blank_above,
                    float* __restrict gains)
{
    for (int t = 0; t < count; ++t) {
        const float gain = __builtin_sqrtf(limit / (energies[t] > limit ? energies[t] : limit));
        gains[t] = gain * (energies[t] > blank_above ? 0.F : 1.F);
    }
}

void weigh(const float* __restrict in, int count, const float* offset,
           const float* __restrict gains, float* __restrict out)
{
    for (std::ptrdiff_t t = 0; t < count; ++t) {
        out[2 * t] = (in[2 * t] - offset[0]) * gains[t];
        out[2 * t + 1] = (in[2 * t + 1] - offset[1]) * gains[t];
    }
}

void join_quarters(float* spectra, int length, const float* twiddles, int sign)
{
    const floats signs = alternating_signs<float>();
    const auto times = [&](floats x, floats y) {
        const floats turned = swap_pairs(y);
        return x * (signs < 0 ? y : turned) + swap_pairs(x) * (signs < 0 ? -turned : y);
    };
    const std::ptrdiff_t step = std::ptrdiff_t{ 2 } * length;
    for (float* x = spectra; x < spectra + step; x += width, twiddles += width) {
        const floats once = load(twiddles), twice = times(once, once);
        const floats a = load(x), b = times(load(x + step), once);
        const floats c = times(load(x + 2 * step), twice);
        const floats d = times(load(x + 3 * step), times(once, twice));
        const floats turned = swap_pairs(b - d) * signs * static_cast<float>(sign);
        store(x, (a + c) + (b + d));
        store(x + step, (a - c) + turned);
        store(x + 2 * step, (a + c) - (b + d));
        store(x + 3 * step, (a - c) - turned);
    }
}

} // namespace

template <>
const channel_kernels& kernels_built_for<channel_kernels, SUBSPACE_ISA>()
{
    static constexpr channel_kernels table = { correlate_link, filter, add_energies, lower_median,
                                               limiting_gains, weigh,  join_quarters };
    return table;
}

} // namespace gr::subspace::simd
