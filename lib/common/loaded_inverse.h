// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/types.h>

namespace gr::subspace {

//! Added to the diagonal of a covariance, as a share of its trace, so that a noiseless one factors.
constexpr double covariance_loading = 1e-11;

//! The inverse of a loaded covariance, or zeros if rounding has left it indefinite.
cmatrix loaded_inverse(cmatrix covariance);

} // namespace gr::subspace
