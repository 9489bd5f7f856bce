// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/types.h>

#include <cmath>
#include <vector>

namespace gr::subspace {

//! Which eigenvalues of a whitened covariance stand out of the noise. Eigenvalue j passes when it
//! exceeds its bound times the mean of all weaker ones.
class dimension_test
{
public:
    dimension_test() = default;

    //! Bounds at the point `quantile` of the Tracy-Widom law, widened by the factor `tolerance`.
    //! With fewer snapshots than rows the two swap roles, and the zero eigenvalues are left out.
    static dimension_test tracy_widom(int n, double snapshots, double quantile, double tolerance);

    //! Bounds for data whitened by an estimate from `noise_snapshots`; see `noise_edges`.
    static dimension_test calibrated(int n, double snapshots, double noise_snapshots,
                                     const std::vector<double>& edges);

    //! Takes the higher of each two bounds.
    void raise_to(const dimension_test& other);

    struct verdict {
        int dimension = 0;    //!< the last eigenvalue that passes: equal sources hide the first
        double statistic = 0; //!< the largest ratio of an eigenvalue to its limit
        double floor = 0;     //!< the noise power that the eigenvalues beyond `dimension` show
    };

    //! `values` descend.
    verdict apply(const double* values) const;

    double bound(int j) const { return d_bounds[j]; }

private:
    std::vector<double> d_bounds;
    double d_channels = 0;
    double d_snapshots = HUGE_VAL;
};

//! Entry p, for p from 2 to n: what the largest eigenvalue of a p by p Gaussian unitary matrix
//! exceeds the mean of them all by, with the probability `false_alarm`.
std::vector<double> noise_edges(int n, double false_alarm);

} // namespace gr::subspace
