// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "common/dense.h"
#include "evidence.h"

#include <vector>

namespace gr::subspace {

//! Snapshots that share one prior, and so one support.
struct snapshot_group {
    explicit snapshot_group(matrix_in y);

    cmatrix root_rows; //!< F^H, where F F^H is their sample covariance S
    double snapshots;
    rvector gamma;
};

//! Minimises f = log det Sigma + trace(Sigma^-1 S) over gamma, for Sigma = Phi Gamma Phi^H + Q.
//!
//! It works with s = a^H Sigma^-1 a and q = a^H Sigma^-1 S Sigma^-1 a for each atom a, both from a
//! Cholesky factor as sums of squares. Q must be positive definite, if only by a tiny floor.
class sbl_solver
{
public:
    //! The atoms have unit length, or none.
    explicit sbl_solver(const cmatrix& atoms);

    //! A snapshot counts 1 if complex and 1/2 if real.
    void set_noise(const cmatrix& noise, double nats_per_snapshot);
    const cmatrix& noise() const { return d_noise; }

    //! How many of the noise's eigenvalues lie under a level, by the pivots of its factor.
    double rows_with_noise_under(double level) const
    {
        return static_cast<double>((d_noise_factor.diagonal().cwiseAbs2().array() < level).count());
    }

    //! Gives every atom a share of the power, by its matched filter.
    void start(snapshot_group& group) const;

    //! Passes of gamma <- gamma q / s, which move all atoms at once and so avoid poor minima.
    void relax(snapshot_group& group, int passes);

    //! Exact steps in one gamma at a time until none gains, then drops each atom that is worth
    //! under `threshold` nats. False if it ran out of rounds. An absent atom gets a try if it
    //! promises `trial_share` of the threshold: weak ones cost time, but lead out of poor minima.
    bool optimise(snapshot_group& group, double threshold, double trial_share = 0.05);

    //! The group's negative log evidence, in nats.
    double cost(const snapshot_group& group);

    //! Adds the sums over the group of n n^H, for the noise's posterior mean n, and of Q Sigma^-1.
    void add_noise_moments(const snapshot_group& group, cmatrix& scatter, cmatrix& share);

    //! The posterior of the snapshots `y`; returns their Cramer-Rao bound for each atom in `bound`.
    void posterior(const rvector& gamma, matrix_in y, matrix_out mean, Eigen::Ref<rvector> variance,
                   Eigen::Ref<rvector> bound);

private:
    void select_active(const rvector& gamma);
    void factorise(const snapshot_group& group);
    void measure();
    void form_couplings();
    atom_match coupled_match(Eigen::Index place) const;
    double step(snapshot_group& group, Eigen::Index place, bool drop);
    double sweep(snapshot_group& group);
    void enlist(const snapshot_group& group, double threshold);
    void prune(snapshot_group& group, double threshold);

    cmatrix d_atoms, d_atom_rows; //!< Phi and its adjoint
    cmatrix d_noise, d_noise_factor;
    double d_nats = 1;
    std::vector<Eigen::Index> d_set; //!< the atoms being worked on
    cmatrix d_scaled, d_factor;
    cmatrix d_white_data, d_white_atoms; //!< as rows
    cmatrix d_matches;                   //!< a^H Sigma^-1 F, a row an atom
    cmatrix d_couplings;                 //!< a^H Sigma^-1 [Phi F] over the set
    cmatrix d_column, d_row;
    rvector d_s, d_q;
};

} // namespace gr::subspace
