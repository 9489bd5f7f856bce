// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstddef>

//! \file
//! The survey's loops over time. They work on 16 neighbouring bins at once, so every number below
//! is a run of 16 floats. A complex number is its real and then its imaginary run, and a cell is
//! one such for each of n channels. A Hermitian matrix is n n runs: for i >= j, entry (i, j) has
//! its real part at i n + j, and its imaginary part at j n + i. A triangle goes by rows, and
//! its diagonal is real.

namespace gr::subspace::simd {

constexpr int cell_lanes = 16;
constexpr int most_cell_channels = 64;
constexpr int rows_per_energy = 4; //!< in `cell_sums::energy`, unless `each_row`

//! What is added up over cells r. Null pointers are left out.
struct cell_sums {
    float* covariance; //!< r r^H
    float* energy;     //!< |r|^2 of cell t, into run (first_row + t) / rows_per_energy
    int first_row;
    bool each_row;
};

struct cell_nulls {
    const float* vectors; //!< [count, n]: for each q in turn, r <- r - q q^H r
    int count;
    const float* leak; //!< or null. Divides r by sqrt(1 + leak |u|^2), where u is the cell.
};

//! Sums over the beam y = w^H u.
struct beam_sums {
    float* cross; //!< [n] complex: u conj(y)
    float* power; //!< |y|^2
    float* peak;  //!< the largest |y|^2
};

struct cell_kernels {
    //! cells[t] = triangle x[t], where channel i of x[t] is 16 interleaved complex numbers at
    //! spectra + (t n + i) stride. It fetches `next_cells` for the call that follows.
    void (*whiten)(int n, const float* spectra, std::ptrdiff_t stride, int count,
                   const float* triangle, float* cells, const float* next_cells,
                   const cell_sums& sums);

    //! cells[t] <- triangle cells[t]
    void (*transform)(int n, float* cells, int count, const float* triangle);

    void (*moments)(int n, const float* cells, int count, const cell_nulls& nulls,
                    const cell_sums& sums);

    //! beam[t] = w^H cells[t]
    void (*beam)(int n, const float* cells, int count, const float* w, float* beam);

    //! powers[t] += scale min(|w^H cells[t]|^2, most)
    void (*add_power)(int n, const float* cells, int count, const float* w, const float* scale,
                      const float* most, float* powers);

    void (*regress)(int n, const float* cells, int count, const float* w, const beam_sums& sums);
};

} // namespace gr::subspace::simd
