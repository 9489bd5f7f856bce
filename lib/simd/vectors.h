// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// For *_kernels.cc only. Those files use raw pointers and internal linkage, and no Eigen or
// standard-library templates: the linker keeps one copy of an inline function, which could be
// the one built for an instruction set that the processor lacks.

namespace gr::subspace::simd {
namespace { // NOLINT(cert-dcl59-cpp): each instruction set needs its own copy

#if defined(__AVX512F__)
constexpr int vector_bytes = 64;
constexpr int vector_registers = 32;
#elif defined(__AVX2__)
constexpr int vector_bytes = 32;
constexpr int vector_registers = 16;
#elif defined(__aarch64__)
constexpr int vector_bytes = 16;
constexpr int vector_registers = 32;
#else
constexpr int vector_bytes = 16;
constexpr int vector_registers = 16;
#endif

template <class Scalar>
struct vector_of {
    // NOLINTNEXTLINE(modernize-use-using): GCC drops the attribute from a dependent alias
    typedef Scalar type __attribute__((vector_size(vector_bytes)));
};
template <class Scalar>
using vec = typename vector_of<Scalar>::type;
template <class Scalar>
constexpr int lanes = vector_bytes / sizeof(Scalar);

//! Loads and stores need no alignment.
template <class Scalar>
inline vec<Scalar> load(const Scalar* from)
{
    vec<Scalar> value;
    __builtin_memcpy(&value, from, sizeof value);
    return value;
}

template <class Scalar>
inline void store(Scalar* to, vec<Scalar> value)
{
    __builtin_memcpy(to, &value, sizeof value);
}

//! Lane i is lane (First + Step i) ^ Flip of the two vectors laid end to end.
template <int First, int Step, int Flip, class Vector, int... Index>
inline Vector pick_lanes(Vector low, Vector high)
{
    if constexpr (sizeof...(Index) * sizeof low[0] < sizeof low) {
        return pick_lanes<First, Step, Flip, Vector, Index..., sizeof...(Index)>(low, high);
    } else {
#ifdef __clang__
        return __builtin_shufflevector(low, high, ((First + Step * Index) ^ Flip)...);
#else
        return __builtin_shuffle(low, high,
                                 decltype(low < high){ ((First + Step * Index) ^ Flip)... });
#endif
    }
}

//! Lanes First, First + 2, ... of the two vectors laid end to end.
template <int First, class Vector>
inline Vector every_other(Vector low, Vector high)
{
    return pick_lanes<First, 2, 0>(low, high);
}

//! Of interleaved complex numbers, exchanges the real and imaginary parts.
template <class Vector>
inline Vector swap_pairs(Vector x)
{
    return pick_lanes<0, 1, 1>(x, x);
}

//! -1, 1, -1, 1, ...
template <class Scalar>
inline vec<Scalar> alternating_signs()
{
    vec<Scalar> signs{};
    for (int lane = 0; lane < lanes<Scalar>; ++lane)
        signs[lane] = lane % 2 == 0 ? -1 : 1;
    return signs;
}

template <class Scalar>
struct phasors {
    vec<Scalar> cosine, sine;
};

//! Taylor series of a quarter of the angle, doubled twice. Good to a few roundings of the angle.
template <class Scalar>
inline phasors<Scalar> phasors_of(vec<Scalar> radians)
{
    constexpr bool wide = sizeof(Scalar) == 8;
    constexpr Scalar rounder = wide ? 0x1.8p52 : 0x1.8p23;
    constexpr double pi = 3.14159265358979323846;
    const vec<Scalar> turns = radians * static_cast<Scalar>(0.5 / pi);
    const vec<Scalar> x = (turns - ((turns + rounder) - rounder)) * static_cast<Scalar>(pi / 2);
    const vec<Scalar> square = x * x;
    vec<Scalar> cosine = vec<Scalar>{} + 1;
    vec<Scalar> sine = cosine;
#pragma GCC unroll 8
    for (int k = wide ? 16 : 8; k > 0; k -= 2) {
        cosine = 1 - cosine * (square * static_cast<Scalar>(1.0 / (k * (k - 1))));
        sine = 1 - sine * (square * static_cast<Scalar>(1.0 / (k * (k + 1))));
    }
    phasors<Scalar> result{ cosine, sine * x };
    for (int i = 0; i < 2; ++i)
        result = { 1 - 2 * result.sine * result.sine, 2 * result.sine * result.cosine };
    return result;
}

//! totals[i] is the sum of the lanes of values[i]. Adding pairs of vectors as they shrink takes
//! three instructions a value. `totals` needs room for whole vectors.
template <class Scalar, int Count, int Width = lanes<Scalar>>
__attribute__((always_inline)) inline void sum_lanes(const vec<Scalar> (&values)[Count],
                                                     Scalar* totals)
{
    if constexpr (Width == 1) {
        for (int i = 0; i < Count; ++i)
            store(totals + i * lanes<Scalar>, values[i]);
    } else {
        vec<Scalar> halved[(Count + 1) / 2];
#pragma GCC unroll 16
        for (int i = 0; i < Count; i += 2) {
            const vec<Scalar> next = values[i + 1 < Count ? i + 1 : i];
            halved[i / 2] = every_other<0>(values[i], next) + every_other<1>(values[i], next);
        }
        sum_lanes<Scalar, (Count + 1) / 2, Width / 2>(halved, totals);
    }
}

} // namespace
} // namespace gr::subspace::simd
