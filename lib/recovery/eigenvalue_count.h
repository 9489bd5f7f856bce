// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/types.h>

namespace gr::subspace {

//! Counts the eigenvalues, descending, that stand out from those after them by more than chance
//! allows at about one in a thousand (the Tracy-Widom law), and by more than `tolerance`.
int count_eigenvalues(const Eigen::Ref<const rvector>& eigenvalues, double snapshots,
                      double tolerance);

//! The noise power that the eigenvalues beyond `rank` show, without the bias of few snapshots.
//! It is above zero unless all are zero.
double noise_beyond(const Eigen::Ref<const rvector>& eigenvalues, double snapshots, int rank);

//! A covariance's white or unequal thermal noise, and the rank of the rest.
struct noise_guess {
    rvector powers; //!< 0 for a dead channel
    int rank = 0;
};

//! For when there are no frames for the sensing chain to model the receiver by.
noise_guess guess_noise(const cmatrix& covariance, double snapshots);

} // namespace gr::subspace
