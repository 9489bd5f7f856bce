// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "common/dense.h"

namespace gr::subspace {

//! The mean of x x^H in double precision, taken piece by piece so that memory stays flat.
inline cmatrix covariance_of(const sample_view& samples)
{
    constexpr Eigen::Index piece_length = 256;
    const Eigen::Index length = samples.cols();
    cmatrix covariance = cmatrix::Zero(samples.rows(), samples.rows());
    cmatrix piece;
    for (Eigen::Index start = 0; start < length; start += piece_length) {
        piece = samples.middleCols(start, std::min(piece_length, length - start)).cast<cdouble>();
        add_product(covariance, piece, piece, operand::adjoint, 1 / static_cast<double>(length));
    }
    return covariance;
}

} // namespace gr::subspace
