// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "common/scratch.h"
#include "measured_window.h"

namespace gr::subspace {

//! What one window's measurement learns for the next in the same band.
struct meter_memory {
    explicit meter_memory(int n) : dc(Eigen::VectorXcf::Zero(n)) {}

    Eigen::VectorXcf dc;
    bool strong_dc = false; //!< taken off first, lest it hide impulses and cost precision
    bool precise = false;   //!< whether to sum in double throughout
};

//! The mean and covariance of a frame, in one pass unless it holds impulses.
class frame_meter
{
public:
    explicit frame_meter(int n);

    void measure(const sample_window& window, int index, const meter_memory& memory,
                 measured_frame& frame);

    //! Whether float can hold the square of this total power.
    static bool fits_float(double power) { return power > 1e-14 && power < 1e14; }

private:
    double take_moments(const sample_window& samples, const sample* dc, bool precise,
                        measured_frame& frame) const;
    sample_window weighted_copy(const sample_window& samples, const Eigen::VectorXcf& dc);
    void hold_down_impulses(const sample_window& samples, const Eigen::VectorXcf& dc,
                            measured_frame& frame);

    int d_n;
    Eigen::ArrayXf d_energies; //!< of the snapshots
    Eigen::ArrayXf d_gains;
    scratch d_copy;
    std::vector<const sample*> d_copy_rows;
};

} // namespace gr::subspace
