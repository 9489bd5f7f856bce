// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "typical_frames.h"

namespace gr::subspace {

//! The product of the two.
sample_matrix mix_rows(const cmatrix& weights, const sample_matrix& rows);

//! Up to 4096 of a window's samples, without DC, for the tests that look at waveforms. A longer
//! window gives pieces from all over it, whose ends are tapered.
class excerpt
{
public:
    excerpt(const measured_window& window, const typical_frames& typical);

    //! Row i is row i of `weights` times the snapshots.
    sample_matrix beams(const cmatrix& weights) const { return mix_rows(weights, d_samples); }

    //! Samples in a row that came from one frame.
    Eigen::Index run_length() const { return d_run_length; }

private:
    sample_matrix d_samples;
    Eigen::Index d_run_length;
};

using waveform = Eigen::Ref<const Eigen::Matrix<sample, 1, Eigen::Dynamic>>;

//! The mean of a(t + lag) conj(b(t)), with zeros beyond the ends.
cdouble lag_product(const waveform& a, const waveform& b, int lag);

//! The same for all lags from `first` to `last`, which is quicker than one by one.
cvector lag_products(const waveform& a, const waveform& b, int first, int last);

} // namespace gr::subspace
