// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "manifold.h"

namespace gr::subspace {

using unit_vectors = std::vector<unit_vector>;

//! Fits plane waves to signatures under coloured noise, off any grid.
//!
//! Each target is h = A c + O b + e. The columns of A steer to the paths. Those of O are the other
//! emitters' signatures, with b of unit variance. The error e is white, with a variance that is
//! estimated: the mismatch. So the noise covariance is O O^H + mismatch I, low rank plus a floor,
//! and a mismatched array loads itself by just as much as it needs.
class path_fit
{
public:
    //! `sampling` is the variance of e that the finite number of snapshots leaves on any array.
    //! The last `ghosts` of the others are no emitters, so no part of a target belongs to them.
    void pose(manifold& array, matrix_in targets, matrix_in others, double sampling,
              int ghosts = 0);

    //! Starts from these paths, with this guess at the mismatch.
    void place(const unit_vectors& paths, double mismatch);

    //! Moves the paths to the nearest optimum.
    void refine();

    //! Estimates the mismatch and refines, in turn.
    void settle();

    //! Where one more path would gain most, best first: SBL's ratio q / s on the grid.
    const unit_vectors& candidates(std::size_t most);

    manifold& array() const { return *d_array; }
    const unit_vectors& paths() const { return d_paths; }
    double energy() const { return d_energy; }     //!< of the targets
    double residual() const { return d_residual; } //!< |e|^2; infinite if two paths coincide
    double freedom() const;                        //!< complex degrees of freedom left in e
    double sampling() const { return d_sampling; }
    double mismatch() const { return d_mismatch; }
    int other_count() const { return d_other_count; }

    //! |e|^2 for the signature h - O b, scaled back to the power of h.
    double own_residual() const;

    //! Whether sampling alone accounts for the residual, give or take a factor.
    bool is_clean(double factor = 1) const;

    cdouble gain(int path, int target = 0) const { return d_gains(path, target); }
    double power(int path) const;  //!< |c|^2, summed over the targets
    cdouble leak(int other) const; //!< b, for the first target

    //! A path's variance in square radians, for each unit of the variance of e.
    double angle_variance(int path);

private:
    int rows() const { return d_size + d_other_count; }
    int path_count() const { return static_cast<int>(d_paths.size()); }
    int parameters() const { return path_count() * d_array->angles(); }
    void set_mismatch(double mismatch);
    double evaluate();
    void linearise();
    bool factorise(double damping);
    void solve_step();

    manifold* d_array = nullptr;
    int d_size = 0;
    int d_other_count = 0;
    int d_ghost_count = 0;
    int d_target_count = 0;
    double d_sampling = 0;
    double d_mismatch = 0;
    double d_energy = 0;
    double d_cost = 0;
    double d_residual = 0;
    double d_absorbed = 0; //!< how many of the others are strong enough to take a dimension
    unit_vectors d_paths, d_start, d_peaks;

    // Vectors have a further row for each of the others, which holds the prior on its b.
    cmatrix d_targets, d_others;
    cmatrix d_basis;    //!< orthonormal: the others, then the paths
    cmatrix d_steering; //!< A
    cmatrix d_parts;    //!< of each path along the basis
    cmatrix d_errors;   //!< of each target
    cmatrix d_gains;    //!< c
    cmatrix d_slopes;   //!< of each angle's steering vector, beyond the basis
    cvector d_along;
    rmatrix d_fisher, d_factor;
    rvector d_gradient, d_step;
    Eigen::ArrayXf d_score, d_shadow;
};

} // namespace gr::subspace
