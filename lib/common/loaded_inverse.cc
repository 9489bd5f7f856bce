// SPDX-License-Identifier: GPL-3.0-or-later
#include "loaded_inverse.h"

#include "dense.h"

namespace gr::subspace {

cmatrix loaded_inverse(cmatrix covariance)
{
    covariance.diagonal().array() += covariance_loading * covariance.trace().real();
    if (!cholesky(covariance))
        return covariance.setZero();
    const cmatrix root = inverse_root(covariance);
    set_product(covariance, root, root, operand::adjoint);
    return covariance;
}

} // namespace gr::subspace
