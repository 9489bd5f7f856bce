// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "manifold.h"
#include "mismatch.h"

namespace gr::subspace {

//! A path, as an atom of sparse Bayesian learning that is tied to no grid.
struct atom {
    unit_vector direction;
    double gamma; //!< the prior variance of its gain
};
using atoms = std::vector<atom>;

//! CoNo-SBL on signatures: maximises their marginal likelihood over the atoms' gammas and angles.
//!
//!     v ~ N(0, Sigma),   Sigma = A(theta) Gamma A(theta)^H + Q,   Q = O O^H + epsilon I
//!
//! O holds what may leak into v from other emitters, and epsilon is sampling error and mismatch.
//! All follows from the QR factors of B = [O A; sqrt(epsilon) diag(I, Gamma)^-1/2], which keep a
//! weak signature exact beside a strong one: what they leave of [v; 0] has the energy
//! epsilon v^H Sigma^-1 v, and the regression of [v; 0] on B is the posterior mean.
class path_fit
{
public:
    //! `targets` [n, L] are the v. `sampling` is the least epsilon.
    void pose(manifold& array, matrix_in targets, matrix_in others, double sampling);

    //! Starts from these atoms and this epsilon.
    void place(const atoms& paths, double epsilon);

    //! Climbs to the nearest optimum in Gamma, and in theta if the atoms `move`.
    void refine(bool move = true);

    //! The same in epsilon too.
    void settle();

    //! Where one more atom would gain most, best first: the peaks of q / s on the grid.
    const std::vector<unit_vector>& candidates(std::size_t most);

    manifold& array() const { return *d_array; }
    const atoms& paths() const { return d_paths; }
    double epsilon() const { return d_epsilon; }
    double energy() const { return d_energy; } //!< of the targets
    double mean_power() const { return d_energy / (d_array->elements() * d_target_count); }
    double absorbed() const { return d_absorbed; }    //!< dimensions that the others take
    double log_likelihood() const { return -d_cost; } //!< without the constant in pi

    //! The white part of the error, and its dimensions once gains and angles have had theirs.
    leftover left() const;
    mismatch_prior prior() const { return { d_sampling * (1 + d_leaked), mean_power() }; }

    //! Whether sampling alone accounts for the residual, give or take a factor.
    bool is_clean(double factor = 1) const;

    double power(int path) const;  //!< |posterior mean gain|^2, summed over the targets
    cdouble leak(int other) const; //!< its posterior mean coefficient in the first target

    //! Laplace's approximation in the angles, at the present epsilon.
    struct curvature {
        double log_volume; //!< of the peak, in radians to the power of the number of angles
        double variance;   //!< of one path's direction, in square radians for each unit of epsilon
    };
    curvature curvature_at(int path);

private:
    int rows() const { return d_size + columns(); }
    int columns() const { return d_other_count + path_count(); }
    int path_count() const { return static_cast<int>(d_paths.size()); }
    int parameters() const { return path_count() * d_array->angles(); }
    double steepest(int parameter) const;
    double add_column(int at, double prior_variance, cdouble* parts);
    double evaluate();
    double update_gammas();
    void linearise();
    template <class Load>
    bool factorise(Load load);
    void solve_step();

    manifold* d_array = nullptr;
    int d_size = 0; //!< n
    int d_other_count = 0;
    int d_target_count = 0; //!< L
    double d_sampling = 0;
    double d_epsilon = 0;
    double d_energy = 0;
    double d_log_det_q = 0;
    double d_cost = 0;     //!< L log det Sigma + sum of v^H Sigma^-1 v
    double d_residual = 0; //!< energy of the white error
    double d_absorbed = 0;
    double d_leaked = 0; //!< share of the others in the target, whose sampling error it brings
    atoms d_paths, d_start;
    std::vector<unit_vector> d_peaks;

    // Storage only grows, so these are at least as large as stated. K atoms have P angles.
    cmatrix d_targets, d_others;
    cmatrix d_basis;            //!< [rows, columns]: the Q factor of B
    cmatrix d_inverse;          //!< [K, K]: of the atoms' block of its R factor
    cmatrix d_steering;         //!< [n, K]: A
    cmatrix d_errors;           //!< [rows, L]
    cmatrix d_gains;            //!< [K, L]
    cmatrix d_slopes;           //!< [rows, P]: of the steering vectors, beyond the basis
    cvector d_along;            //!< [columns]
    rmatrix d_fisher, d_factor; //!< [P, P]
    rvector d_gradient, d_step; //!< [P]
    Eigen::ArrayXf d_score, d_shadow;
};

} // namespace gr::subspace
