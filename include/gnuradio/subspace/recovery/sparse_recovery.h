// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/sensing/order_rules.h>
#include <gnuradio/subspace/types.h>

#include <memory>

namespace gr::subspace {

constexpr int max_dictionary_rows = 2048;
constexpr double max_dictionary_entries = 1 << 22;
constexpr double max_coefficients = 1 << 23; //!< atoms, or rows, times snapshots

//! What is estimated of the noise, when neither its covariance nor training is given.
enum class noise_kind {
    white,
    diagonal, //!< a variance for each row (MUDSASBL)
    low_rank, //!< a subspace and a floor (UCoNo-SBL)
};

enum class support_kind {
    automatic,    //!< whichever of the others has the higher evidence
    shared,       //!< all snapshots use the same atoms
    per_snapshot, //!< each has its own
};

//! From the enumerators' names. They throw std::invalid_argument for any other.
noise_kind noise_kind_named(const std::string& name);
support_kind support_kind_named(const std::string& name);

struct sparse_settings {
    cmatrix noise_covariance; //!< Q, of any rank, if it is known
    cmatrix training;         //!< or else [rows, samples] of noise alone
    noise_kind noise = noise_kind::white;
    support_kind support = support_kind::automatic;
    order_rule_settings rank_rule; //!< for the rank of trained and of low-rank noise
};

struct sparse_result {
    cmatrix x;                //!< [atoms, snapshots]: the posterior mean
    rmatrix variance;         //!< [atoms, snapshots]: the posterior variance
    rvector gamma;            //!< [atoms]: the prior variance, as the mean over the snapshots
    cmatrix noise_covariance; //!< as given or estimated
    int noise_rank = 0;       //!< of trained or low-rank noise, above its floor
    //! The Cramer-Rao bound on a snapshot's squared error, for the support found:
    //! trace (Phi_s^H Q^-1 Phi_s)^-1.
    double crb = 0;
    bool shared_support = true;
    bool converged = true;
};

//! Sparse Bayesian learning under correlated noise (CoNo-SBL; Vinjamuri, 2015), for
//! y = Phi x + n with x ~ N(0, diag(gamma)) and n ~ N(0, Q).
//!
//! Real problems give real answers. A call with the same shared support as the last starts from it.
class sparse_recovery
{
public:
    //! `dictionary` is [rows, atoms]. Throws std::invalid_argument for a bad one, or bad settings.
    explicit sparse_recovery(const cmatrix& dictionary, const sparse_settings& settings = {});
    ~sparse_recovery();

    //! `y` is [rows, snapshots]. Throws std::invalid_argument for another shape, NaN or infinity.
    sparse_result solve(const cmatrix& y);

private:
    class state;
    std::unique_ptr<state> d_state;
};

} // namespace gr::subspace
