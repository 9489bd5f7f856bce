// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "measured_window.h"

namespace gr::subspace {

//! The usable frames that are like most of the window, which the waveform tests go by. A few frames
//! with a burst, a passing jammer or a channel out of step would outweigh all the others.
struct typical_frames {
    explicit typical_frames(const measured_window& window);

    std::vector<bool> includes; //!< by frame
    cmatrix pooled;             //!< their mean covariance
};

} // namespace gr::subspace
