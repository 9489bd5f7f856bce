// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/types.h>

namespace gr::subspace {

//! Square matrices of one size, stored so that an entry of all of them is one vector.
class matrix_stack
{
public:
    void resize(Eigen::Index count, Eigen::Index size)
    {
        d_entries.resize(count, size * size);
        d_size = size;
    }

    Eigen::Index count() const { return d_entries.rows(); }
    Eigen::Index size() const { return d_size; }
    auto entry(Eigen::Index i, Eigen::Index j) { return d_entries.col(i + j * d_size); }
    auto entry(Eigen::Index i, Eigen::Index j) const { return d_entries.col(i + j * d_size); }
    auto matrix(Eigen::Index m) { return d_entries.row(m).reshaped(d_size, d_size); }

private:
    cmatrix d_entries;
    Eigen::Index d_size = 0;
};

//! Replaces each matrix M by U^H M U, for the unitary U that leaves least off the diagonals, by
//! Cardoso and Souloumiac's Jacobi rotations. Stops when none has a sine above `precision`.
void diagonalise_jointly(matrix_stack& matrices, cmatrix& unitary, double precision = 1e-3);

} // namespace gr::subspace
