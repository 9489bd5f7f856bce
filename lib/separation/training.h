// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "waveforms/signal_subspace.h"

#include <gnuradio/subspace/recovery/settings.h>

namespace gr::subspace {

//! Interference as training showed it.
struct trained_interference {
    cmatrix basis;      //!< orthonormal columns
    rvector powers;     //!< along them, over the whole array, in the samples' own unit
    cmatrix covariance; //!< all of it, with the noise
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
    //! What a window holds beyond its training: none unless the interference is unchanged.
    struct news {
        int sources = 0;
        double scale = 1; //!< of the interference and noise
    };

    news compare(const trained_interference& interference, const frame_statistics& heard);
    bool uncover(const trained_interference& interference, noise_model& model);
    void recognise(const trained_interference& interference, noise_model& model);
    int match(const trained_interference& interference, int used, const noise_model& model);
    void explain(const trained_interference& interference, int used, noise_model& model);

    subspace_splitter d_splitter;
    hermitian_eigen d_eigen;
    cmatrix d_columns, d_outside; //!< the trained basis is H d_columns + d_outside
    cmatrix d_ghosts;             //!< like `d_columns`
    rvector d_live;
    cmatrix d_mixes, d_matched, d_present, d_gram, d_work;
};

} // namespace gr::subspace
