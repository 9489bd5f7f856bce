// SPDX-License-Identifier: GPL-3.0-or-later
#include "scene_kernels.h"

#include "dispatch.h"
#include "vectors.h"

namespace gr::subspace::simd {
namespace {

inline std::uint32_t rotate_left(std::uint32_t word, int bits)
{
    return (word << bits) | (word >> (32 - bits));
}

inline std::uint32_t next_word(noise_state& state, int stream)
{
    auto& s = state.words;
    const std::uint32_t word = rotate_left(s[0][stream] + s[3][stream], 7) + s[0][stream];
    const std::uint32_t shifted = s[1][stream] << 9;
    s[2][stream] ^= s[0][stream];
    s[3][stream] ^= s[1][stream];
    s[1][stream] ^= s[2][stream];
    s[0][stream] ^= s[3][stream];
    s[2][stream] ^= shifted;
    s[3][stream] = rotate_left(s[3][stream], 11);
    return word;
}

//! -ln(u) for a uniform u made of `word`. The library's logarithm would not vectorise.
inline float exponential_from(std::uint32_t word)
{
    const float u = (static_cast<float>(static_cast<std::int32_t>(word >> 1)) + 0.5F) * 0x1p-31F;
    constexpr std::int32_t root_half_bits = 0x3f3504f3;
    const auto bits = __builtin_bit_cast(std::int32_t, u);
    const std::int32_t exponent = (bits - root_half_bits) >> 23;
    const auto mantissa = __builtin_bit_cast(float, bits - exponent * (1 << 23));
    const float z = (mantissa - 1) / (mantissa + 1);
    const float zz = z * z;
    const float series = z * (2 + zz * (2.F / 3 + zz * (2.F / 5 + zz * (2.F / 7))));
    return __builtin_fabsf(series + static_cast<float>(exponent) * 0.69314718F);
}

//! Box-Muller, with the phase doubled from an angle small enough for short series.
inline void draw_gaussians(noise_state& state, float amplitude, float* __restrict out)
{
    for (int stream = 0; stream < noise_streams; ++stream) {
        const float radius =
            amplitude * __builtin_sqrtf(exponential_from(next_word(state, stream)));
        const float x = static_cast<float>(static_cast<std::int32_t>(next_word(state, stream))) *
                        (3.14159265F * 0x1p-32F);
        const float xx = x * x;
        const float sine =
            x * (1 - xx * (1.F / 6 - xx * (1.F / 120 - xx * (1.F / 5040 - xx * (1.F / 362880)))));
        const float cosine =
            1 - xx * (0.5F - xx * (1.F / 24 -
                                   xx * (1.F / 720 - xx * (1.F / 40320 - xx * (1.F / 3628800)))));
        out[2 * stream] = radius * (cosine * cosine - sine * sine);
        out[2 * stream + 1] = radius * 2 * sine * cosine;
    }
}

void gaussian(noise_state& state, float amplitude, float* out, std::size_t count)
{
    noise_state local = state; // so that the compiler sees no aliasing with `out`
    for (; count >= noise_streams; count -= noise_streams, out += 2 * noise_streams)
        draw_gaussians(local, amplitude, out);
    if (count > 0) {
        float last[2 * noise_streams]; // NOLINT(modernize-avoid-c-arrays)
        draw_gaussians(local, amplitude, last);
        __builtin_memcpy(out, last, 2 * count * sizeof(float));
    }
    state = local;
}

void add_scaled(const float* __restrict in, float real, float imag, float* __restrict out,
                std::size_t count)
{
    for (std::size_t i = 0; i < 2 * count; i += 2) {
        out[i] += real * in[i] - imag * in[i + 1];
        out[i + 1] += real * in[i + 1] + imag * in[i];
    }
}

void correlate(const float* in, const float* taps, std::size_t tap_count, float* out,
               std::size_t count)
{
    constexpr std::size_t width = lanes<float>;
    constexpr std::size_t unroll = 4;
    std::size_t i = 0;
    for (; i + unroll * width <= 2 * count; i += unroll * width) {
        vec<float> sums[unroll] = {}; // NOLINT(modernize-avoid-c-arrays)
        for (std::size_t k = 0; k < tap_count; ++k)
            for (std::size_t j = 0; j < unroll; ++j)
                sums[j] += taps[k] * load(in + i + j * width + 2 * k);
        for (std::size_t j = 0; j < unroll; ++j)
            store(out + i + j * width, sums[j]);
    }
    for (; i < 2 * count; ++i) {
        out[i] = 0;
        for (std::size_t k = 0; k < tap_count; ++k)
            out[i] += taps[k] * in[i + 2 * k];
    }
}

} // namespace

template <>
const scene_kernels& kernels_built_for<scene_kernels, SUBSPACE_ISA>()
{
    static const scene_kernels table{ gaussian, add_scaled, correlate };
    return table;
}

} // namespace gr::subspace::simd
