// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "grid.h"

namespace gr::subspace::tiles {

//! The places under which these shares of a profile's sum lie, where entry k runs from k to k + 1.
//! The profile may hold noise of mean zero. Its ends are left out as far as they stay under
//! `floor`.
std::pair<double, double> quantiles_of(Eigen::ArrayXf profile, double low, double high,
                                       float floor);

//! The spectrum of a narrow signal, in sixteenths of a bin, from each bin's course over 32 rows.
class fine_spectrum
{
public:
    static constexpr int most_bins = 12;
    static constexpr int rows = 32;

    //! `beam` is [bins, rows], with unit noise. `hop` is that of the grid.
    void add(const sample_matrix& beam, band bins, int hop);

    int segments() const { return d_segments; }
    //! As `quantiles_of`, in bins.
    std::pair<double, double> quantiles(double low, double high) const;
    //! Of the strongest line, where bin b is centred on b + 1/2.
    double peak() const;
    //! Whether nothing shows beside that line.
    bool is_line() const;

private:
    int d_first_bin = 0;
    Eigen::ArrayXf d_excess; //!< summed over the segments
    Eigen::ArrayXf d_counts; //!< of the segments in which each bin was looked at
    int d_segments = 0;
};

} // namespace gr::subspace::tiles
