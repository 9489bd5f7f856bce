// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstddef>

namespace gr::subspace::simd {

//! A steering table holds blocks of this many directions: for each element their real parts, then
//! their imaginary parts.
constexpr int steering_block = 16;

//! A matrix of complex doubles whose entry (i, j) is at pair i * row_step + j * column_step.
struct strided_matrix {
    const double* entries;
    std::ptrdiff_t row_step;
    std::ptrdiff_t column_step;
    bool conjugate;
};

//! Beam j at t is the sum over the channels of conj(weights[i, j]) in[i][t], or 0 if not finite.
struct combine_job {
    const float* const* in;
    const float* weights; //!< [channels, beams], by column
    int channels;
    int count;
    float* out;
    int beams = 1;
    std::ptrdiff_t out_step = 0; //!< samples from one beam to the next
};

//! Complex numbers are pairs of scalars, and matrices go by column.
struct recovery_kernels {
    //! energy[g] is the sum of |v^H a_g|^2 over `count` vectors v of `elements` entries each.
    void (*steered_energy)(const float* table, int blocks, int elements, const float* vectors,
                           int count, float* energy);

    //! Fills a steering table. `units` holds, for each block, its directions' x, then y, then z;
    //! `phases` is [elements, 3], and `gains` has an entry for each element.
    void (*fill_table)(const float* units, int blocks, const double* phases, const double* gains,
                       int elements, float* table);

    //! response[i] = gains[i] exp(j phases[i] . unit), in double precision.
    void (*steer)(const double* unit, const double* phases, const double* gains, int elements,
                  double* response);

    //! Takes from `vector` its part along each orthonormal column in turn. `parts` may be null.
    void (*remove_parts)(double* vector, const double* basis, std::ptrdiff_t step, int columns,
                         int rows, double* parts);

    //! C += scale A B, for C of [rows, columns] and A of [rows, depth]. Steps are between columns.
    void (*multiply_add)(int rows, int columns, int depth, double scale, const double* a,
                         std::ptrdiff_t a_step, const strided_matrix& b, double* c,
                         std::ptrdiff_t c_step);

    void (*combine)(combine_job job);
};

} // namespace gr::subspace::simd
