// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/types.h>

#include <string>

namespace gr::subspace {

//! The textbook ways to read a rank off the eigenvalues of a covariance.
enum class order_rule {
    profile_likelihood, //!< the elbow: the best split into two groups of one variance; never 0
    percent_variance,   //!< the fewest eigenvalues that hold `share` of the sum; never 0
    sequential,         //!< Bartlett's test of ever more of the smallest for equality
    mdl,                //!< Wax and Kailath's minimum description length
    aic,                //!< Akaike's criterion
};

//! From the enumerator's name. Throws std::invalid_argument for any other.
order_rule order_rule_named(const std::string& name);

struct order_rule_settings {
    order_rule rule = order_rule::mdl;
    double share = 0.9;         //!< for percent variance
    double significance = 0.01; //!< for each step of the sequential test

    void check() const;
};

//! `eigenvalues` descend. Those beyond the number of snapshots are ignored, and those under 1e-13
//! of the largest are raised to that. All zeros, or any that is not finite, give 0.
int estimate_order(const rvector& eigenvalues, double snapshots,
                   const order_rule_settings& settings = {});

} // namespace gr::subspace
