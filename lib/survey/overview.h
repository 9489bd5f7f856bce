// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/survey/surveyor.h>

namespace gr::subspace::tiles {

//! A spectrogram of a run of any length. When it is full, its columns are joined in pairs.
class overview
{
public:
    static constexpr int most_bins = 1024;
    static constexpr int most_columns = 1024;

    void add(const band_powers& block);
    band_powers result() const;

private:
    band_powers d_sums;
    Eigen::ArrayXf d_counts; //!< of what each column has summed
    Eigen::Index d_columns = 0;
};

} // namespace gr::subspace::tiles
