// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "window_meter.h"

namespace gr::subspace {

//! Tells when the receiver model is due again: fitting it costs many windows' worth of time.
class scene_watch
{
public:
    //! Whether the covariance has changed by more than a gain and more than chance, or the model
    //! is old. `snapshots` are the window's independent ones.
    bool is_due(const window_meter& meter, double snapshots);

    //! The model has just been fitted to this window.
    void remember(const window_meter& meter, double snapshots);

    void forget() { d_inverse.resize(0, 0); }

private:
    cmatrix d_inverse;
    double d_log_determinant = 0;
    double d_snapshots = 0;
    bool d_means_matter = false;
    int d_age = 0;
    int d_lifetime = 0;
};

} // namespace gr::subspace
