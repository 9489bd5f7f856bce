// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/types.h>

#include <vector>

namespace gr::subspace {

//! Each channel's noise power, up to a common factor, by factor analysis with the fewest factors
//! that leave the rest white within `tolerance`. Each covariance has `snapshots`. `earlier` is the
//! last answer, or empty.
rvector balance_noise(const std::vector<cmatrix>& covariances, double snapshots, double tolerance,
                      const rvector& earlier);

} // namespace gr::subspace
