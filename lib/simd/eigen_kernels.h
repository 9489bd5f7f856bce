// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstddef>

namespace gr::subspace::simd {

//! A complex matrix by column, with the run of non-zero entries of each row.
struct banded_map {
    const double* entries;
    const int* first; //!< [rows]
    const int* last;  //!< [rows], one past
    int rows;
    int columns;
};

//! Hermitian eigenproblems. Complex numbers are pairs of doubles, matrices go by column, and
//! eigenvalues descend. `scratch` is aligned to 64.
struct eigen_kernels {
    //! One matrix, of which the lower triangle is read.
    std::size_t (*single_scratch_bytes)(int n);
    void (*single)(const double* matrix, int n, void* scratch, double* values, double* vectors);

    //! Up to `batch` matrices at once, one in each lane.
    int batch;
    std::size_t (*batch_scratch_bytes)(int n);

    //! The eigenvalues of W S W^H for each S; `values` is [count, W.rows].
    void (*batch_values)(const double* const* matrices, int count, const banded_map& whitener,
                         void* scratch, double* values);

    //! After `batch_values`: for matrix i, an orthonormal basis of B times its dimensions[i]
    //! strongest eigenvectors, written to the first columns of bases[i].
    void (*batch_bases)(const int* dimensions, int count, const banded_map& colourer, void* scratch,
                        double* const* bases);
};

} // namespace gr::subspace::simd
