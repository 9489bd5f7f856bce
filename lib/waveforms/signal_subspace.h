// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "common/dense.h"
#include "common/hermitian_eigen.h"

#include <gnuradio/subspace/recovery/items.h>

namespace gr::subspace {

//! Splits covariances by the receiver's noise. Its storage is reused from one to the next.
class subspace_splitter
{
public:
    //! From `heard` and a count, fills `rank`, `noise_power`, `signal`, `filters` and `snr`. A
    //! model that holds no usable data gets rank 0. If a dimension is left, the filter after the
    //! last is one that passes noise alone.
    //!
    //! The count leaves out what is on for under half the time, but the weights must still null it.
    //! So the rank takes in all that is `burst_ratio` times the `noise_edge`.
    void split(noise_model& model, int count, double burst_ratio = 3);

private:
    bool whiten(const frame_statistics& heard);

    hermitian_eigen d_eigen;
    bool d_diagonal = true;
    rvector d_scale;
    cmatrix d_factor, d_root, d_whitened;
};

//! Splits a signature h as H t + rest, with t = diag(snr)^-1/2 G^H h in `column`. Returns the
//! energy of the rest, but for what lies along the ghosts, where every signature is in doubt.
double split_signature(const noise_model& model, matrix_in signature, matrix_out column,
                       cvector& rest);

//! The channels that the receiver's model has kept.
inline int live_channels(const frame_statistics& heard)
{
    return static_cast<int>((heard.noise.diagonal().real().array() > 0).count());
}

//! The largest eigenvalue that unit noise gives, but for chance: Marchenko and Pastur's edge.
inline double noise_edge(double dimensions, double snapshots)
{
    return std::pow(1 + std::sqrt(dimensions / snapshots), 2);
}

} // namespace gr::subspace
