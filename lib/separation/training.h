// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "waveforms/signal_subspace.h"

#include <gnuradio/subspace/recovery/settings.h>

namespace gr::subspace {

//! Interference as training showed it.
struct trained_interference {
    cmatrix basis;  //!< orthonormal columns
    rvector powers; //!< along them, over the whole array, in the samples' own unit
    double noise_power = 0;
    double snapshots = 0;

    trained_interference() = default;
    explicit trained_interference(const training_data& training);

    //! From a split model, all of whose signal is interference.
    explicit trained_interference(const noise_model& model);
};

//! Completes noise models. Its storage is reused from one to the next.
class noise_estimator
{
public:
    //! Splits the model by its decision's count, and finds the part of the trained interference
    //! that it holds. Training only says which dimensions are interference: where they point now
    //! comes from the window itself, so a jammer may drift or stop.
    void complete(noise_model& model, const trained_interference& interference = {});

private:
    void recognise(const trained_interference& interference, noise_model& model);

    subspace_splitter d_splitter;
    hermitian_eigen d_match_eigen, d_power_eigen;
    cmatrix d_work, d_inside, d_outside, d_gram, d_present, d_columns;
};

} // namespace gr::subspace
