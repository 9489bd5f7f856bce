// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "emitter.h"
#include "path_search.h"

namespace gr::subspace {

//! Splits a signal subspace into emitters, each with its paths.
//!
//! A covariance fixes the emitters' signatures H T only up to the mixing matrix T, which is unitary
//! for independent waveforms. Each column of T is chosen so that few plane waves explain its
//! signature, with all the others as noise. What no plane wave explains, such as a multipath
//! jammer, gets the columns that remain. A steady scene starts from the last window's answer.
class separation
{
public:
    //! One emitter for each of the model's dimensions, trained ones first.
    std::vector<resolved_emitter>& run(const noise_model& model, manifold& array);

    //! Makes the next window start afresh.
    void forget() { d_warm_windows = 0; }

private:
    struct reference {
        double misfit;
        double weakest_path;
    };

    int rank() const { return d_model->rank; }
    int trained() const { return d_model->trained_rank; }
    double locate(int j, matrix_in signature);
    void start_trained();
    void complete_mixing();
    void pose(int j, int left_out = 0);
    void absorb(int j);
    bool overpowers(int j) const;
    void search(int j);
    void refit(int j);
    void solve_afresh();
    bool two_share_their_paths() const;
    bool follow();
    void polish_jointly();
    void decorrelate();
    void finish();

    const noise_model* d_model = nullptr;
    manifold* d_array = nullptr;
    std::vector<resolved_emitter> d_emitters;
    std::vector<reference> d_references; //!< from the last fresh solution
    int d_warm_windows = 0;              //!< that may still follow it
    int d_last_trained = 0;
    int d_most_paths = max_paths;

    path_fit d_fit;
    path_search d_search;
    unit_vectors d_joint_paths;
    std::vector<int> d_joint;
    cmatrix d_mixing;     //!< T
    cmatrix d_signatures; //!< H T, then the ghosts
    cmatrix d_others, d_kept, d_overlap, d_work;
    cvector d_rest;
    rmatrix d_doubt;
};

} // namespace gr::subspace
