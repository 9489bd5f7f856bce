// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "sbl_solver.h"

#include <gnuradio/subspace/recovery/sparse_recovery.h>

#include <optional>

//! \file
//! Estimates of a dictionary problem's noise covariance, for data of unit power in each row.

namespace gr::subspace {

//! Stands for "noiseless": a covariance without it has a likelihood without bound.
constexpr double least_noise = 1e-9;

struct noise_estimate {
    cmatrix covariance;
    int rank = 0;
};

//! The eigenvalues that `rule` counts, and the mean of the others as a floor.
noise_estimate low_rank_plus_floor(const cmatrix& covariance, double snapshots,
                                   const order_rule_settings& rule);

//! The next estimate of the noise, from what the groups' atoms leave of their snapshots.
noise_estimate reestimate_noise(sbl_solver& solver, const std::vector<snapshot_group>& groups,
                                noise_kind kind, const order_rule_settings& rule);

//! The same for low-rank noise of which there are also [rows, samples] of `training`.
noise_estimate pool_noise(sbl_solver& solver, const std::vector<snapshot_group>& groups,
                          const cmatrix& training, const order_rule_settings& rule);

//! Low-rank noise beside a shared support: the atoms that lie in the data's signal subspace are
//! the support, and the rest of that subspace is noise. Sets the group's gamma. Gives nothing if no
//! atom lies there.
std::optional<noise_estimate> split_signal_subspace(const cmatrix& atoms, snapshot_group& group,
                                                    const order_rule_settings& rule);

} // namespace gr::subspace
