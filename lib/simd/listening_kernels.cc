// SPDX-License-Identifier: GPL-3.0-or-later
#include "listening_kernels.h"

#include "dispatch.h"
#include "vectors.h"

namespace gr::subspace::simd {

namespace {

using floats = vec<float>;
constexpr std::ptrdiff_t width = lanes<float>;

//! Outputs share the loads of the taps. Each has the same arithmetic, however many there are.
template <int Outputs>
inline void decimate_some(const float* in, std::ptrdiff_t step, const float* taps, int tap_count,
                          float* out)
{
    floats by_real[Outputs] = {}, by_imag[Outputs] = {};
    for (std::ptrdiff_t t = 0; t < 2 * tap_count; t += width) {
        const floats real = load(taps + t), imag = load(taps + 2 * tap_count + t);
#pragma GCC unroll 8
        for (int k = 0; k < Outputs; ++k) {
            const floats x = load(in + 2 * k * step + t);
            by_real[k] += x * real;
            by_imag[k] += x * imag;
        }
    }
    const floats signs = alternating_signs<float>();
    floats sums[2 * Outputs];
#pragma GCC unroll 8
    for (int k = 0; k < Outputs; ++k) {
        const floats sum = by_real[k] + swap_pairs(by_imag[k]) * signs;
        sums[2 * k] = every_other<0>(sum, floats{});
        sums[2 * k + 1] = every_other<1>(sum, floats{});
    }
    float totals[2 * Outputs + width];
    sum_lanes<float>(sums, totals);
    __builtin_memcpy(out, totals, 2 * Outputs * sizeof(float));
}

void decimate(const float* in, std::ptrdiff_t step, const float* taps, int tap_count,
              std::ptrdiff_t count, float* out)
{
    std::ptrdiff_t k = 0;
    constexpr int group = vector_registers / 4;
    for (; k + group <= count; k += group)
        decimate_some<group>(in + 2 * k * step, step, taps, tap_count, out + 2 * k);
    for (; k < count; ++k)
        decimate_some<1>(in + 2 * k * step, step, taps, tap_count, out + 2 * k);
}

//! Channel i against `Others` channels from j on, in one vector of bins.
template <int Others>
inline void correlate_some(const spectra_job& job, std::ptrdiff_t place, int i, int j, float* sums)
{
    floats straight[Others] = {}, crossed[Others] = {};
    const float* spectrum = job.values + place;
    for (int m = 0; m < job.spectra; ++m, spectrum += job.n * job.stride) {
        const floats x = load(spectrum + i * job.stride), turned = swap_pairs(x);
#pragma GCC unroll 4
        for (int k = 0; k < Others; ++k) {
            const floats y = load(spectrum + (j + k) * job.stride);
            straight[k] += x * y;
            crossed[k] += turned * y;
        }
    }
    const floats signs = alternating_signs<float>();
    for (int k = 0; k < Others; ++k) {
        const floats real = straight[k] + swap_pairs(straight[k]);
        const floats imag = swap_pairs(crossed[k]) - crossed[k];
        store(sums + 2L * job.bins * (i * (i + 1) / 2 + j + k) + place, signs < 0 ? real : imag);
    }
}

void correlate_bins(const spectra_job& job, float* sums)
{
    for (std::ptrdiff_t place = 0; place < 2 * job.bins; place += width)
        for (int i = 0; i < job.n; ++i)
            for (int j = 0; j <= i; j += 4) {
                constexpr decltype(&correlate_some<1>) sizes[] = {
                    correlate_some<1>, correlate_some<2>, correlate_some<3>, correlate_some<4>
                };
                sizes[i - j < 3 ? i - j : 3](job, place, i, j, sums);
            }
}

void combine_bins(const spectra_job& job, const float* weights, float* out)
{
    const floats signs = alternating_signs<float>();
    for (std::ptrdiff_t place = 0; place < 2 * job.bins; place += width) {
        floats straight = {}, crossed = {};
        for (int c = 0; c < job.n; ++c) {
            const floats x = load(job.values + c * job.stride + place);
            const floats w = load(weights + 2L * c * job.bins + place);
            straight += x * w;
            crossed += swap_pairs(x) * w;
        }
        store(out + place,
              signs < 0 ? straight + swap_pairs(straight) : swap_pairs(crossed) - crossed);
    }
}

} // namespace

template <>
const listening_kernels& kernels_built_for<listening_kernels, SUBSPACE_ISA>()
{
    static constexpr listening_kernels table = { decimate, correlate_bins, combine_bins };
    return table;
}

} // namespace gr::subspace::simd
