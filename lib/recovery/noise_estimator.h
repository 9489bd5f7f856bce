// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "common/dense.h"
#include "common/hermitian_eigen.h"

#include <gnuradio/subspace/recovery/items.h>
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
    //! From `covariance`, `noise`, `snapshots` and `sensed.count`, finds the signal subspace and
    //! the ghosts. A model that holds no usable data gets rank 0.
    void split(noise_model& model);

    //! Finds the part of the trained interference that a split model holds. Training only says
    //! which dimensions are interference: where they point now comes from the window itself, so a
    //! jammer may drift or stop.
    void recognise(const trained_interference& interference, noise_model& model);

private:
    bool whiten(const noise_model& model);
    void find_ghosts(noise_model& model, int live);

    hermitian_eigen d_eigen, d_noise_eigen, d_match_eigen, d_power_eigen;
    bool d_diagonal = true;
    rvector d_scale;
    cmatrix d_factor, d_root, d_whitened, d_work;
    cmatrix d_inside, d_outside, d_gram, d_present;
};

//! Fills `noise` and the count from `covariance` and `snapshots` alone.
void guess_receiver(noise_model& model);

} // namespace gr::subspace
