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

} // namespace
} // namespace gr::subspace::simd
