// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "path_fit.h"

namespace gr::subspace {

//! Decides how many paths a posed fit has, and leaves it settled on them. It keeps at least one.
//!
//! A further path stays if chance would rarely shrink the residual so much. That compares
//! residuals with each other and not with the noise, so mismatch makes no false path.
class path_search
{
public:
    void run(path_fit& fit, int most_paths);

    //! -ln of the chance that a random signature would fit as well as the one found.
    double evidence() const { return d_evidence; }

private:
    struct solution {
        unit_vectors paths;
        double mismatch = 0;
        double residual = 0;
    };

    void extend(path_fit& fit, const solution& from, std::size_t tries);
    void try_start(path_fit& fit, double mismatch);

    solution d_accepted, d_latest, d_best;
    unit_vectors d_trial, d_starts;
    double d_evidence = 0;
};

} // namespace gr::subspace
