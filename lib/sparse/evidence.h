// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cmath>

//! \file
//! Sparse Bayesian learning, one atom at a time. Snapshots with the covariance S are N(0, Sigma),
//! where Sigma = Phi Gamma Phi^H + Q, and the log evidence of each is
//! -log det Sigma - trace(Sigma^-1 S).

namespace gr::subspace {

//! All that the evidence needs to know of an atom a.
struct atom_match {
    double s; //!< a^H Sigma^-1 a
    double q; //!< a^H Sigma^-1 S Sigma^-1 a

    //! From its coefficient's posterior variance and mean squared posterior mean.
    static atom_match from_posterior(double gamma, double variance, double mean_square)
    {
        return { (gamma - variance) / (gamma * gamma), mean_square / (gamma * gamma) };
    }

    //! The change of its gamma that the evidence favours, if gamma stays above 0.
    double best_change() const { return (q - s) / (s * s); }

    //! What a change of its gamma adds to the log evidence of a snapshot.
    double gain(double change) const
    {
        const double growth = 1 + change * s;
        return change * q / growth - std::log(growth);
    }

    //! What the atom is worth at its best gamma, over being absent, given its present one.
    double worth(double gamma = 0) const
    {
        const double rho = q / (s * std::fmax(1 - gamma * s, 1e-15));
        return rho > 1 ? rho - 1 - std::log(rho) : 0;
    }
};

} // namespace gr::subspace
