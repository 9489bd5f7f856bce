// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "vectors.h"

#include <cstddef>

// The Hermitian eigensolver: Householder reduction to a real tridiagonal matrix, then QL sweeps.
// `Real` is a double for one matrix, or a vector for one matrix in each lane, so no step may
// branch on the data of a lane.

namespace gr::subspace::simd {
namespace { // NOLINT(cert-dcl59-cpp): each instruction set needs its own copy

using doubles = vec<double>;

inline double root(double x) { return __builtin_sqrt(x); }
inline doubles root(doubles x)
{
    doubles result;
#pragma omp simd
    for (int lane = 0; lane < lanes<double>; ++lane)
        result[lane] = __builtin_sqrt(x[lane]);
    return result;
}

inline double largest(double x) { return x; }
inline double largest(doubles x)
{
    for (int width = lanes<double>; width > 1; width /= 2) {
        const doubles even = every_other<0>(x, x);
        const doubles odd = every_other<1>(x, x);
        x = even > odd ? even : odd;
    }
    return x[0];
}

template <class Real>
inline Real magnitude(Real x)
{
    return x < 0 ? -x : x;
}

template <class Real>
struct pair {
    Real re, im;

    //! += a b
    template <class Other>
    void add(const pair<Other>& a, const pair& b)
    {
        re = re + a.re * b.re - a.im * b.im;
        im = im + a.re * b.im + a.im * b.re;
    }
    //! -= a b
    template <class Other>
    void subtract(const pair<Other>& a, const pair& b)
    {
        re = re - a.re * b.re + a.im * b.im;
        im = im - a.re * b.im - a.im * b.re;
    }
    pair conj() const { return { re, -im }; }
    Real norm() const { return re * re + im * im; }
    pair times(Real factor) const { return { re * factor, im * factor }; }
};

template <class Real>
class tridiagonal_solver
{
public:
    static std::size_t bytes(int n) { return sizeof(Real) * (n * (n + 9) + 2 * most_rotations(n)); }

    tridiagonal_solver(int n, void* storage)
        : d_n(n), d_matrix(static_cast<pair<Real>*>(storage)), d_phases(d_matrix + n * (n + 1) / 2),
          d_work(d_phases + n), d_diagonal(reinterpret_cast<Real*>(d_work + n)),
          d_beside(d_diagonal + n), d_ranks(d_beside + n),
          d_sweeps(reinterpret_cast<int*>(d_ranks + 2 * n - (n + 1) / 2)),
          d_rotations(reinterpret_cast<pair<Real>*>(d_ranks + 2 * n))
    {
    }

    //! Column j of the lower triangle, indexed by row. The caller fills these before `solve`.
    pair<Real>* column(int j) const { return d_matrix + j * d_n - j * (j + 1) / 2; }

    //! Leaves eigenvalue i in `value(i)`, and its place in descending order in `rank(i)`.
    //! A coupling under `tolerance` times both its neighbours on the diagonal counts as none.
    void solve(double tolerance)
    {
        const Real scale = normalise();
        reduce();
        diagonalise(tolerance);
        for (int i = 0; i < d_n; ++i) {
            Real above{};
            for (int j = 0; j < i; ++j)
                above = d_diagonal[j] >= d_diagonal[i] ? above + 1 : above;
            for (int j = i + 1; j < d_n; ++j)
                above = d_diagonal[j] > d_diagonal[i] ? above + 1 : above;
            d_ranks[i] = above;
        }
        for (int i = 0; i < d_n; ++i)
            d_diagonal[i] *= scale;
    }

    Real value(int i) const { return d_diagonal[i]; }
    Real rank(int i) const { return d_ranks[i]; }

    //! In each lane, the eigenvector whose rank is that lane of `wanted`.
    void eigenvector(doubles wanted, pair<doubles>* x) const
    {
        for (int i = 0; i < d_n; ++i)
            x[i].re = d_ranks[i] - wanted == 0 ? doubles{} + 1 : doubles{};
        undo_rotations(x);
        for (int i = 0; i < d_n; ++i)
            x[i] = { d_phases[i].re * x[i].re, d_phases[i].im * x[i].re };
        for (int k = d_n - 3; k >= 0; --k) {
            const pair<Real>* u = column(k);
            pair<doubles> overlap{};
            for (int i = k + 1; i < d_n; ++i)
                overlap.add(u[i].conj(), x[i]);
            for (int i = k + 1; i < d_n; ++i)
                x[i].subtract(u[i], overlap);
        }
    }

private:
    // Three times what the slowest lane usually needs.
    static int most_rotations(int n) { return 5 * n * n + 64; }

    // Added where a length might be zero; the matrix is scaled to about 1.
    static constexpr double tiny = 1e-100;

    Real normalise()
    {
        Real scale = Real{} + 1e-300;
        const int entries = d_n * (d_n + 1) / 2;
        for (int i = 0; i < entries; ++i)
            scale += magnitude(d_matrix[i].re) + magnitude(d_matrix[i].im);
        const Real inverse = 1 / scale;
        for (int i = 0; i < entries; ++i)
            d_matrix[i] = d_matrix[i].times(inverse);
        return scale;
    }

    //! Column k keeps the vector u of its reflection I - u u^H. The phases make the result real.
    void reduce()
    {
        d_phases[0] = { Real{} + 1, Real{} };
        for (int k = 0; k + 1 < d_n; ++k) {
            pair<Real>* u = column(k);
            d_diagonal[k] = u[k].re;
            pair<Real>& head = u[k + 1];
            head.re = head.norm() < tiny * tiny ? Real{} + tiny : head.re;
            const Real head_length = root(head.norm());
            pair<Real> direction = head.times(1 / head_length);
            d_beside[k] = head_length;
            if (k + 2 < d_n) {
                Real energy{};
                for (int i = k + 1; i < d_n; ++i)
                    energy += u[i].norm();
                const Real length = root(energy);
                const Real unit = 1 / root(energy + length * head_length);
                head = direction.times(head_length + length);
                for (int i = k + 1; i < d_n; ++i)
                    u[i] = u[i].times(unit);
                reflect(u, k + 1);
                d_beside[k] = length;
                direction = { -direction.re, -direction.im };
            }
            d_phases[k + 1] = pair<Real>{};
            d_phases[k + 1].add(direction, d_phases[k]);
        }
        d_diagonal[d_n - 1] = column(d_n - 1)[d_n - 1].re;
        d_beside[d_n - 1] = Real{};
    }

    //! A <- H A H on the rows and columns from `first`, as A - u w^H - w u^H.
    void reflect(const pair<Real>* __restrict u, int first)
    {
        pair<Real>* __restrict w = d_work;
        for (int i = first; i < d_n; ++i)
            w[i] = pair<Real>{};
        Real half_form{};
        for (int j = first; j < d_n; ++j) {
            const pair<Real>* __restrict a = column(j);
            const pair<Real> uj = u[j];
            pair<Real> straight{ w[j].re + a[j].re * uj.re, w[j].im + a[j].re * uj.im };
            pair<Real> crossed{};
            for (int i = j + 1; i < d_n; ++i) {
                w[i].add(a[i], uj);
                straight = { straight.re + a[i].re * u[i].re, straight.im + a[i].re * u[i].im };
                crossed = { crossed.re + a[i].im * u[i].im, crossed.im - a[i].im * u[i].re };
            }
            w[j] = { straight.re + crossed.re, straight.im + crossed.im };
            half_form += 0.5 * (uj.re * w[j].re + uj.im * w[j].im);
        }
        for (int i = first; i < d_n; ++i)
            w[i] = { w[i].re - half_form * u[i].re, w[i].im - half_form * u[i].im };
        for (int j = first; j < d_n; ++j) {
            pair<Real>* __restrict a = column(j);
            const pair<Real> uj = u[j].conj();
            const pair<Real> wj = w[j].conj();
            for (int i = j; i < d_n; ++i) {
                pair<Real> entry = a[i];
                entry.subtract(u[i], wj);
                entry.subtract(w[i], uj);
                a[i] = entry;
            }
        }
    }

    //! Explicit shifts, because they pass through a zero beside the diagonal, where implicit ones
    //! would need each lane to split its matrix at a place of its own.
    void diagonalise(double tolerance)
    {
        pair<Real>* rotation = d_rotations;
        const pair<Real>* const end = d_rotations + most_rotations(d_n) - d_n;
        Real shifted{};
        for (int top = 0; top < d_n; ++top) {
            d_sweeps[top] = 0;
            const auto is_coupled = [&] {
                const Real upper = magnitude(d_diagonal[top] + shifted);
                const Real lower = magnitude(d_diagonal[top + 1] + shifted);
                return largest(magnitude(d_beside[top]) -
                               tolerance * (upper < lower ? upper : lower)) > 2e-16;
            };
            while (top + 1 < d_n && rotation < end && is_coupled()) {
                const Real half_gap = 0.5 * (d_diagonal[top + 1] - d_diagonal[top]);
                const Real coupling = d_beside[top] * d_beside[top];
                const Real radius = root(half_gap * half_gap + coupling) + tiny;
                const Real shift =
                    d_diagonal[top] - coupling / (half_gap + (half_gap < 0 ? -radius : radius));
                for (int i = top; i < d_n; ++i)
                    d_diagonal[i] -= shift;
                shifted += shift;
                rotation = sweep(top, rotation);
                ++d_sweeps[top];
            }
            d_diagonal[top] += shifted;
        }
    }

    //! Factors the rows from `top` as Q L and multiplies them back as L Q.
    pair<Real>* sweep(int top, pair<Real>* rotation)
    {
        Real pivot = d_diagonal[d_n - 1];
        Real cosine = Real{} + 1;
        Real sine{};
        for (int i = d_n - 2; i >= top; --i) {
            // Lanes that are done would otherwise sink into denormal numbers.
            const Real beside = magnitude(d_beside[i]) < 1e-30 ? Real{} + 1e-30 : d_beside[i];
            const Real fill = cosine * beside;
            const Real kept = cosine * pivot;
            const Real squared = pivot * pivot + beside * beside;
            const Real length = root(squared);
            const Real inverse = length * (1 / squared);
            d_beside[i + 1] = sine * length;
            cosine = pivot * inverse;
            sine = beside * inverse;
            pivot = (pivot * d_diagonal[i] - beside * fill) * inverse;
            d_diagonal[i + 1] = kept + sine * (cosine * fill + sine * d_diagonal[i]);
            *rotation++ = { cosine, sine };
        }
        d_beside[top] = sine * pivot;
        d_diagonal[top] = cosine * pivot;
        return rotation;
    }

    //! Replaying the rotations backwards costs only as much as the vectors that are wanted.
    void undo_rotations(pair<doubles>* x) const
    {
        const pair<Real>* rotation = d_rotations;
        for (int top = 0; top < d_n; ++top)
            rotation += d_sweeps[top] * (d_n - 1 - top);
        for (int top = d_n - 2; top >= 0; --top) {
            for (int pass = 0; pass < d_sweeps[top]; ++pass) {
                doubles carried = x[top].re;
                for (int i = top; i + 1 < d_n; ++i) {
                    const auto [cosine, sine] = *--rotation;
                    const doubles next = x[i + 1].re;
                    x[i].re = cosine * carried + sine * next;
                    const doubles turned = cosine * next;
                    carried = turned - sine * carried;
                }
                x[d_n - 1].re = carried;
            }
        }
    }

    int d_n;
    pair<Real>* d_matrix;
    pair<Real>* d_phases;
    pair<Real>* d_work;
    Real* d_diagonal;
    Real* d_beside;
    Real* d_ranks;
    int* d_sweeps; //!< made for each top row
    pair<Real>* d_rotations;
};

} // namespace
} // namespace gr::subspace::simd
