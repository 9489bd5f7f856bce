// SPDX-License-Identifier: GPL-3.0-or-later
#include "dense.h"

#include <gnuradio/subspace/interruption.h>

#include "simd/dispatch.h"
#include "simd/recovery_kernels.h"

namespace gr::subspace {

namespace {

//! Columns that are finished one by one before the rest catches up in one product.
constexpr Eigen::Index panel_columns = 4;

//! Scalar products that take some microseconds, and a tenth of a second.
constexpr Eigen::Index brief_products = 1 << 14;
constexpr Eigen::Index lengthy_products = 1 << 27;

//! Brings column j of n up to date with those before it. `subtract(width, from)` has to take
//! columns `from` to j - 1 out of `width` columns from j on.
template <class Subtract>
void catch_up(Eigen::Index j, Eigen::Index n, Subtract subtract)
{
    if (j % panel_columns == 0)
        subtract(std::min(panel_columns, n - j), 0);
    else
        subtract(1, j - j % panel_columns);
}

} // namespace

void add_product(matrix_out c, matrix_in a, matrix_in b, operand form, double scale)
{
    const Eigen::Index products = c.size() * a.cols();
    if (products > brief_products)
        check_interruption();
    if (products > lengthy_products && c.rows() > 1) {
        const Eigen::Index upper = c.rows() / 2;
        add_product(c.topRows(upper), a.topRows(upper), b, form, scale);
        add_product(c.bottomRows(c.rows() - upper), a.bottomRows(c.rows() - upper), b, form, scale);
        return;
    }
    static const auto multiply_add = simd::kernels<simd::recovery_kernels>().multiply_add;
    const auto* const entries = reinterpret_cast<const double*>(b.data());
    const simd::strided_matrix right =
        form == operand::plain ? simd::strided_matrix{ entries, 1, b.outerStride(), false }
                               : simd::strided_matrix{ entries, b.outerStride(), 1, true };
    multiply_add(static_cast<int>(c.rows()), static_cast<int>(c.cols()), static_cast<int>(a.cols()),
                 scale, reinterpret_cast<const double*>(a.data()), a.outerStride(), right,
                 reinterpret_cast<double*>(c.data()), c.outerStride());
}

void set_product(matrix_out c, matrix_in a, matrix_in b, operand form)
{
    c.setZero();
    add_product(c, a, b, form);
}

cmatrix product(matrix_in a, matrix_in b, operand form)
{
    cmatrix c(a.rows(), form == operand::plain ? b.cols() : b.rows());
    set_product(c, a, b, form);
    return c;
}

bool cholesky(matrix_out matrix)
{
    const Eigen::Index n = matrix.rows();
    for (Eigen::Index j = 0; j < n; ++j) {
        catch_up(j, n, [&](Eigen::Index width, Eigen::Index from) {
            add_product(matrix.block(j, j, n - j, width), matrix.block(j, from, n - j, j - from),
                        matrix.block(j, from, width, j - from), operand::adjoint, -1);
        });
        const double pivot = matrix(j, j).real();
        if (!(pivot > 0 && std::isfinite(pivot)))
            return false;
        matrix.col(j).head(j).setZero();
        matrix.col(j).tail(n - j) *= 1 / std::sqrt(pivot);
        matrix(j, j) = std::sqrt(pivot);
    }
    return true;
}

void whiten_rows(matrix_out rows, matrix_in factor)
{
    const Eigen::Index n = factor.rows();
    for (Eigen::Index j = 0; j < n; ++j) {
        catch_up(j, n, [&](Eigen::Index width, Eigen::Index from) {
            add_product(rows.middleCols(j, width), rows.middleCols(from, j - from),
                        factor.block(j, from, width, j - from), operand::adjoint, -1);
        });
        auto column = rows.col(j);
        as_reals(column) *= 1 / factor(j, j).real();
    }
}

cmatrix inverse_root(matrix_in factor)
{
    cmatrix root = cmatrix::Identity(factor.rows(), factor.rows());
    whiten_rows(root, factor);
    return root;
}

void remove_parts(cdouble* vector, const cmatrix& basis, int columns, int rows, cdouble* parts)
{
    static const auto kernel = simd::kernels<simd::recovery_kernels>().remove_parts;
    kernel(reinterpret_cast<double*>(vector), reinterpret_cast<const double*>(basis.data()),
           basis.rows(), columns, rows, reinterpret_cast<double*>(parts));
}

void orthonormalise(cmatrix& basis, int column)
{
    remove_parts(&basis(0, column), basis, column, static_cast<int>(basis.rows()));
    make_unit(basis.col(column));
}

void orthonormalise(cmatrix& basis)
{
    for (int column = 0; column < basis.cols(); ++column)
        orthonormalise(basis, column);
}

void append_columns(cmatrix& columns, const cmatrix& more)
{
    columns.conservativeResize(Eigen::NoChange, columns.cols() + more.cols());
    columns.rightCols(more.cols()) = more;
}

// Each step takes the unit vector that has most left outside the basis so far.
cmatrix complement(matrix_in columns)
{
    const Eigen::Index n = columns.rows();
    cmatrix basis = cmatrix::Zero(n, n);
    basis.leftCols(columns.cols()) = columns;
    rvector inside = rvector::Zero(n);
    for (int j = 0; j < n; ++j) {
        if (Eigen::Index least = 0; j >= columns.cols()) {
            inside.minCoeff(&least);
            basis(least, j) = 1;
        }
        orthonormalise(basis, j);
        inside += basis.col(j).cwiseAbs2();
    }
    return basis.rightCols(n - columns.cols());
}

cmatrix sample_covariance(matrix_in x)
{
    return product(x, x, operand::adjoint) / static_cast<double>(x.cols());
}

} // namespace gr::subspace
