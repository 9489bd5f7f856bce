// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "measured_window.h"

namespace gr::subspace {

//! The usable frames that are like most of the window, which the receiver is judged by. A few
//! frames with a burst, a passing jammer or a channel out of step would outweigh all the others.
struct typical_frames {
    //! `factor` is the Cholesky factor of the window's loaded covariance.
    void choose(const measured_window& window, const cmatrix& factor);

    std::vector<char> includes; //!< by frame
    cmatrix pooled;             //!< their mean covariance
    double frames = 0;          //!< as many frames of equal power would make as good a mean
    cmatrix inverse;            //!< of the whole window's loaded covariance

private:
    cmatrix d_root;
    std::vector<double> d_fills;
    std::vector<double> d_sorted;
};

} // namespace gr::subspace
