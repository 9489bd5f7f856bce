// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/sensing/items.h>

#include <memory>

//! \file
//! The order fitting rule of Santamaria, Scharf, Peterson, Kirby and Francos, "An order fitting
//! rule for optimal subspace averaging". With k_i the eigenvalues of the mean projector, the best
//! subspace of dimension s is spanned by its first s eigenvectors and has the mean squared error
//!
//!     E(s) = sum_{i <= s} (1 - k_i) + sum_{i > s} k_i
//!
//! which is least when s counts the k_i over 1/2. A tie at 1/2 does not count.

namespace gr::subspace {

//! E(0) to E(n).
rvector fitting_errors(const rvector& eigenvalues);

struct subspace_mean {
    int order = 0;
    rvector eigenvalues; //!< descending
    cmatrix flag;        //!< its first s columns span the best subspace of dimension s
    double spread = 0;   //!< sum of k (1 - k)
};

//! The mean of the column spaces of [n, q] matrices. q may differ and be 0; the columns need not
//! be orthonormal. Throws std::invalid_argument if there is none, n differs or one is not finite.
subspace_mean average_subspaces(const std::vector<cmatrix>& bases);

//! Turns one band's mean projectors into decisions.
class order_fitter
{
public:
    explicit order_fitter(int channels);
    order_fitter(order_fitter&&) noexcept;
    order_fitter& operator=(order_fitter&&) noexcept;
    ~order_fitter();

    //! Valid until the next call. A projector that is not finite counts as no data.
    const decision& decide(const mean_projector& mean);

private:
    struct workspace;

    void compare_with_previous();

    std::unique_ptr<workspace> d_workspace;
    decision d_decision;
};

} // namespace gr::subspace
