// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "simd/cell_kernels.h"
#include "simd/dispatch.h"

#include <gnuradio/subspace/types.h>

#include <vector>

//! \file
//! Small algebra on a group of 16 neighbouring bins at once, in the layout of cell_kernels.h.

namespace gr::subspace::tiles {

constexpr int group_bins = simd::cell_lanes;
using lanes = Eigen::Array<float, group_bins, 1>;

struct complex_lanes {
    lanes re = lanes::Zero();
    lanes im = lanes::Zero();

    EIGEN_ALWAYS_INLINE lanes norm() const { return re.square() + im.square(); }
    EIGEN_ALWAYS_INLINE complex_lanes conj() const { return { re, -im }; }
    EIGEN_ALWAYS_INLINE complex_lanes operator*(const lanes& scale) const
    {
        return { re * scale, im * scale };
    }
    EIGEN_ALWAYS_INLINE complex_lanes operator*(const complex_lanes& b) const
    {
        return { re * b.re - im * b.im, re * b.im + im * b.re };
    }
    EIGEN_ALWAYS_INLINE void operator+=(const complex_lanes& b) { re += b.re, im += b.im; }
    EIGEN_ALWAYS_INLINE void operator-=(const complex_lanes& b) { re -= b.re, im -= b.im; }

    cdouble sum() const { return { re.sum(), im.sum() }; }
    cdouble at(int lane) const { return { re[lane], im[lane] }; }
    void set(int lane, cdouble value)
    {
        re[lane] = static_cast<float>(value.real());
        im[lane] = static_cast<float>(value.imag());
    }
};

//! A vector over the channels, in each bin.
using lane_vector = std::vector<complex_lanes>;

inline const simd::cell_kernels& cell_loops() { return simd::kernels<simd::cell_kernels>(); }
inline float* floats(complex_lanes* values) { return values->re.data(); }
inline const float* floats(const complex_lanes* values) { return values->re.data(); }

//! a^H b
inline complex_lanes dot(const complex_lanes* a, const complex_lanes* b, int n)
{
    complex_lanes sum;
    for (int i = 0; i < n; ++i)
        sum += a[i].conj() * b[i];
    return sum;
}

inline lanes squared_length(const complex_lanes* a, int n)
{
    lanes sum = lanes::Zero();
    for (int i = 0; i < n; ++i)
        sum += a[i].norm();
    return sum;
}

//! Returns the squared length that it had.
inline lanes normalise(complex_lanes* a, int n)
{
    const lanes before = squared_length(a, n);
    const lanes scale = (before + 1e-30F).rsqrt();
    for (int i = 0; i < n; ++i)
        a[i] = a[i] * scale;
    return before;
}

inline cvector vector_at(const complex_lanes* a, int n, int lane)
{
    return cvector::NullaryExpr(n, [=](Eigen::Index i) { return a[i].at(lane); });
}

inline void fill(complex_lanes* a, const cvector& value)
{
    for (int i = 0; i < value.size(); ++i)
        a[i] = { lanes::Constant(static_cast<float>(value[i].real())),
                 lanes::Constant(static_cast<float>(value[i].imag())) };
}

//! Adds scale a a^H to a Hermitian matrix.
inline void add_outer(const complex_lanes* a, int n, const lanes& scale, lanes* matrix)
{
    for (int i = 0; i < n; ++i) {
        const complex_lanes scaled = a[i] * scale;
        for (int j = 0; j <= i; ++j) {
            const complex_lanes entry = scaled * a[j].conj();
            matrix[i * n + j] += entry.re;
            if (j < i)
                matrix[j * n + i] += entry.im;
        }
    }
}

//! The Hermitian matrix whose packed entry k is `entry(k)`.
template <class Entry>
cmatrix unpacked(int n, Entry entry)
{
    cmatrix matrix(n, n);
    for (int i = 0; i < n; ++i)
        for (int j = 0; j <= i; ++j) {
            matrix(i, j) = cdouble(entry(i * n + j), j < i ? entry(j * n + i) : 0);
            matrix(j, i) = std::conj(matrix(i, j));
        }
    return matrix;
}

//! The sum of the bins' Hermitian matrices, each times its weight.
inline cmatrix pooled(const lanes* matrix, int n, const lanes& weights)
{
    return unpacked(n, [&](int k) { return (matrix[k] * weights).sum(); });
}

} // namespace gr::subspace::tiles
