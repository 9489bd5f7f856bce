// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "common/scratch.h"
#include "measured_window.h"

namespace gr::subspace {

//! The mean and covariance of a frame, in one pass unless it holds impulses.
class frame_meter
{
public:
    explicit frame_meter(int n);

    //! `pivot` is a guess at the DC offset. `precise` sums in double throughout.
    void measure(const sample_window& window, int index, const Eigen::VectorXcf& pivot,
                 bool precise, measured_frame& frame);

    //! Whether float can hold the square of this total power.
    static bool fits_float(double power) { return power > 1e-14 && power < 1e14; }

private:
    double take_moments(const sample* const* channels, std::size_t offset, std::size_t length,
                        const Eigen::VectorXcf& pivot, bool precise, measured_frame& frame);
    void hold_down_impulses(const sample* const* channels, std::size_t offset, std::size_t length,
                            const Eigen::VectorXcf& pivot, bool precise, measured_frame& frame);

    int d_n;
    scratch d_kernel_scratch;
    std::vector<float> d_gains;
    std::vector<sample> d_cleaned;
    std::vector<const sample*> d_cleaned_rows;
};

} // namespace gr::subspace
