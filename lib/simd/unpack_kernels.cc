// SPDX-License-Identifier: GPL-3.0-or-later
#include "unpack_kernels.h"

#include "dispatch.h"
#include "vectors.h"

#include <cstdint>

namespace gr::subspace::simd {

namespace {

template <class Number, bool Swap>
inline float read_number(const char* from)
{
    Number value;
    if constexpr (Swap && sizeof value == 2) {
        std::uint16_t word;
        __builtin_memcpy(&word, from, 2);
        value = static_cast<Number>(word << 8 | word >> 8);
    } else if constexpr (Swap && sizeof value == 4) {
        std::uint32_t word;
        __builtin_memcpy(&word, from, 4);
        value = __builtin_bit_cast(Number, __builtin_bswap32(word));
    } else if constexpr (Swap && sizeof value == 8) {
        std::uint64_t word;
        __builtin_memcpy(&word, from, 8);
        value = __builtin_bit_cast(Number, __builtin_bswap64(word));
    } else {
        __builtin_memcpy(&value, from, sizeof value);
    }
    if constexpr (static_cast<Number>(0.5) > 0) {
        return static_cast<float>(value);
    } else {
        constexpr std::uint32_t half = 1U << (8 * sizeof value - 1);
        constexpr std::uint32_t zero = static_cast<Number>(-1) > 0 ? half : 0;
        return static_cast<float>(static_cast<std::int32_t>(value - zero)) * (1.F / half);
    }
}

template <class Number, bool Swap>
void convert(const char* __restrict from, std::size_t samples, bool complex, float* __restrict to)
{
    if (complex) {
        for (std::size_t i = 0; i < 2 * samples; ++i)
            to[i] = read_number<Number, Swap>(from + i * sizeof(Number));
        return;
    }
    for (std::size_t i = 0; i < samples; ++i) {
        to[2 * i] = read_number<Number, Swap>(from + i * sizeof(Number));
        to[2 * i + 1] = 0;
    }
}

using converter = void (*)(const char*, std::size_t, bool, float*);

template <bool Swap>
converter converter_for(const sample_format& format)
{
    const bool is_signed = format.kind == 'i';
    if (format.kind == 'f')
        return format.bytes == 4 ? convert<float, Swap> : convert<double, Swap>;
    if (format.bytes == 1)
        return is_signed ? convert<std::int8_t, false> : convert<std::uint8_t, false>;
    if (format.bytes == 2)
        return is_signed ? convert<std::int16_t, Swap> : convert<std::uint16_t, Swap>;
    return is_signed ? convert<std::int32_t, Swap> : convert<std::uint32_t, Swap>;
}

//! Takes every `stride`th pair of floats.
void gather_pairs(const char* from, std::size_t stride, std::size_t count, float* to)
{
    constexpr std::size_t pairs = lanes<double> < 4 ? lanes<double> : 4;
    using words = std::uint64_t __attribute__((vector_size(8 * pairs)));
    const std::size_t step = 8 * stride;
    std::size_t t = 0;
    for (; t + pairs <= count; t += pairs, from += pairs * step) {
        __builtin_prefetch(to + 2 * (t + count), 1); // where the next tile goes
        words gathered;
        for (std::size_t i = 0; i < pairs; ++i) {
            std::uint64_t word;
            __builtin_memcpy(&word, from + i * step, 8);
            gathered[i] = word;
        }
        __builtin_memcpy(to + 2 * t, &gathered, sizeof gathered);
    }
    for (; t < count; ++t, from += step)
        __builtin_memcpy(to + 2 * t, from, 8);
}

// Converts a tile that fits the first-level cache, then deals it out to the channels.
void unpack(const sample_format& format, const void* from, int channels, std::size_t count,
            float* const* to, std::size_t offset)
{
    const bool swap = format.big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    const converter to_floats = swap ? converter_for<true>(format) : converter_for<false>(format);
    const auto* next = static_cast<const char*>(from);
    if (channels == 1)
        return to_floats(next, count, format.complex, to[0] + 2 * offset);

    constexpr std::size_t tile_samples = 2048;
    alignas(64) float tile[2 * tile_samples];
    const bool native = format.kind == 'f' && format.bytes == 4 && format.complex && !swap;
    const std::size_t fitting = tile_samples / channels;
    const std::size_t tile_length = fitting >= 8 ? fitting / 8 * 8 : fitting;
    for (std::size_t t = 0; t < count; t += tile_length) {
        const std::size_t length = count - t < tile_length ? count - t : tile_length;
        if (!native)
            to_floats(next, length * channels, format.complex, tile);
        const char* pairs = native ? next : reinterpret_cast<const char*>(tile);
        for (int c = 0; c < channels; ++c)
            gather_pairs(pairs + 8L * c, channels, length, to[c] + 2 * (offset + t));
        next += length * channels * format.bytes * (format.complex ? 2 : 1);
    }
}

} // namespace

template <>
const unpack_kernels& kernels_built_for<unpack_kernels, SUBSPACE_ISA>()
{
    static constexpr unpack_kernels table = { unpack };
    return table;
}

} // namespace gr::subspace::simd
