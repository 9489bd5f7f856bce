// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/types.h>

//! \file
//! Each channel's noise power psi, by factor analysis: R = W W^H + diag(psi), with W of rank k.
//! With theta = log psi, and l_j the eigenvalues of R balanced by psi, the fit minimises
//!
//!     J(k, theta) = N p log(mean / geometric mean of the p = n - k weakest l_j)
//!                   + (the price of k factors) - log prior(theta)
//!
//! The prior has three parts. The noise is as it was in the last fit, and at first even. Or it is
//! the same share of every channel's power. Or it follows the channels' gains, as far as their
//! powers show gains, give or take Student's t.

namespace gr::subspace {

struct noise_balance {
    rvector powers; //!< psi, with a geometric mean of 1
    int factors = 0;
    rvector values;  //!< of the balanced covariance, descending
    cmatrix vectors; //!< its eigenvectors

    //! Whether n - 1 factors are about as likely, so that no noise may be left to see.
    bool crowded = false;

    //! Whether there were equations to spare, so that the powers are worth keeping.
    bool plain = false;
};

//! `tolerance` is the ratio by which real noise may be stronger in one direction. `earlier` is
//! the last `powers`, or empty.
noise_balance balance_noise(const cmatrix& covariance, double snapshots, double tolerance,
                            const rvector& earlier);

//! The first step of that alone: the noise as it was, which is `plain` if it needs no search.
noise_balance confirm_noise(const cmatrix& covariance, double snapshots, double tolerance,
                            const rvector& earlier);

} // namespace gr::subspace
