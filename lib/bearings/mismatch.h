// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <algorithm>
#include <cmath>

namespace gr::subspace {

//! log(exp(a) + exp(b))
inline double log_sum(double a, double b)
{
    return std::max(a, b) + (std::abs(a - b) < 30 ? std::log1p(std::exp(-std::abs(a - b))) : 0);
}

//! What is left of a signature: `residual` energy in `freedom` complex dimensions.
struct leftover {
    double residual;
    double freedom;

    //! Up to a constant, for white errors of this variance.
    double log_likelihood(double variance) const
    {
        return -freedom * std::log(variance) - residual / variance;
    }
};

//! The prior of the variance of a signature's errors: sampling + m power. The mismatch m is 0 on
//! an ideal array, and else evenly spread in decibels.
struct mismatch_prior {
    static constexpr double ideal_share = 0.3;
    static constexpr double least = 1e-4; //!< a laboratory array
    static constexpr double most = 0.5;   //!< indoors

    double sampling;
    double power;          //!< the signature's, at one antenna
    double ceiling = most; //!< the prior above it is left out
    double bottom = least; //!< and so is that below this

    struct posterior {
        double log_evidence; //!< the likelihood, summed over the prior
        double mismatched;   //!< the probability that m is not 0
        double variance;     //!< the likeliest if so
    };
    posterior given(const leftover& left) const;
};

} // namespace gr::subspace
