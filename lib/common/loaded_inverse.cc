// SPDX-License-Identifier: GPL-3.0-or-later
#include "loaded_inverse.h"

#include <Eigen/Cholesky>

namespace gr::subspace {

cmatrix loaded_inverse(cmatrix covariance)
{
    covariance.diagonal().array() += covariance_loading * covariance.trace().real();
    const Eigen::LLT<cmatrix> factor(covariance);
    if (factor.info() != Eigen::Success)
        return covariance.setZero();
    factor.solveInPlace(covariance.setIdentity());
    return covariance;
}

} // namespace gr::subspace
