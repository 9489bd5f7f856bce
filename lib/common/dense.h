// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/types.h>

//! \file
//! Dense complex algebra on the vector kernels. Eigen's own products and solvers are built for the
//! baseline instruction set only. Only the functions that return a matrix allocate.

namespace gr::subspace {

using matrix_in = const Eigen::Ref<const cmatrix>&;
using matrix_out = Eigen::Ref<cmatrix>;

enum class operand { plain, adjoint };

//! c += scale a b, or scale a b^H.
void add_product(matrix_out c, matrix_in a, matrix_in b, operand form = operand::plain,
                 double scale = 1);
void set_product(matrix_out c, matrix_in a, matrix_in b, operand form = operand::plain);
cmatrix product(matrix_in a, matrix_in b, operand form = operand::plain);

//! Replaces the lower triangle of a Hermitian matrix by C, where C C^H is the matrix, and zeroes
//! the rest. False if it is not positive definite.
bool cholesky(matrix_out matrix);

//! rows <- rows C^-H. With vectors as the rows of their adjoint, this whitens them by C C^H.
void whiten_rows(matrix_out rows, matrix_in factor);

//! C^-H: times its own adjoint it is the inverse of C C^H.
cmatrix inverse_root(matrix_in factor);

//! Takes from `vector` its parts along orthonormal columns, and stores their sizes in `parts`.
void remove_parts(cdouble* vector, const cmatrix& basis, int columns, int rows,
                  cdouble* parts = nullptr);

//! As Eigen's `normalize`, but without a complex division for each entry.
template <class Vector>
void make_unit(Vector&& vector)
{
    if (const double length = vector.norm(); length > 0)
        vector *= 1 / length;
}

//! 1 for vectors along each other, and 0 for orthogonal ones.
inline double likeness(matrix_in a, matrix_in b)
{
    return std::norm(a.col(0).dot(b.col(0))) / (a.squaredNorm() * b.squaredNorm());
}

//! A step of Gram-Schmidt: the columns before `column` must be orthonormal already.
void orthonormalise(cmatrix& basis, int column);

//! All its steps.
void orthonormalise(cmatrix& basis);

void append_columns(cmatrix& columns, const cmatrix& more);

//! An orthonormal basis of what is at right angles to independent columns.
cmatrix complement(matrix_in columns);

//! The real and imaginary parts in turn. Eigen is much quicker on these than on complex numbers.
template <class Matrix>
auto as_reals(Matrix& matrix)
{
    using real = std::conditional_t<std::is_const_v<Matrix>, const double, double>;
    return rvector::Map(reinterpret_cast<real*>(matrix.data()), 2 * matrix.size());
}

//! The mean of x x^H over the columns of x.
cmatrix sample_covariance(matrix_in x);

} // namespace gr::subspace
