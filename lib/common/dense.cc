// SPDX-License-Identifier: GPL-3.0-or-later
#include "dense.h"

#include "simd/dispatch.h"
#include "simd/recovery_kernels.h"

namespace gr::subspace {

namespace {

//! Columns that are finished one by one before the rest catches up in one product.
constexpr Eigen::Index panel_columns = 4;

} // namespace

void add_product(matrix_out c, matrix_in a, matrix_in b, operand form, double scale)
{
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
    const auto catch_up = [&](Eigen::Index column, Eigen::Index width, Eigen::Index from) {
        add_product(matrix.block(column, column, n - column, width),
                    matrix.block(column, from, n - column, column - from),
                    matrix.block(column, from, width, column - from), operand::adjoint, -1);
    };
    for (Eigen::Index j = 0; j < n; ++j) {
        if (j % panel_columns == 0)
            catch_up(j, std::min(panel_columns, n - j), 0);
        else
            catch_up(j, 1, j - j % panel_columns);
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
    const auto catch_up = [&](Eigen::Index column, Eigen::Index width, Eigen::Index from) {
        add_product(rows.middleCols(column, width), rows.middleCols(from, column - from),
                    factor.block(column, from, width, column - from), operand::adjoint, -1);
    };
    for (Eigen::Index j = 0; j < n; ++j) {
        if (j % panel_columns == 0)
            catch_up(j, std::min(panel_columns, n - j), 0);
        else
            catch_up(j, 1, j - j % panel_columns);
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

cmatrix sample_covariance(matrix_in x)
{
    return product(x, x, operand::adjoint) / static_cast<double>(x.cols());
}

} // namespace gr::subspace
