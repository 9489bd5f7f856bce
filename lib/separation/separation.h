// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "emitter_memory.h"

namespace gr::subspace {

//! Splits a signal subspace into emitters, each with its signature and its paths.
//!
//! The waveforms give the signatures as far as they can. CoNo-SBL then explains each by paths, with
//! what the others may still leak into it as noise, and takes out the leaks that it finds. What no
//! path explains, such as a multipath jammer, gets the columns that remain. Emitters that are known
//! already are only refitted.
class separation
{
public:
    //! One emitter for each of the model's dimensions, trained ones first. `array` may be null.
    std::vector<resolved_emitter>& run(const noise_model& model, manifold* array);

    //! Makes the next window start afresh.
    void forget() { d_memory.forget(); }

private:
    int rank() const { return d_model->rank; }
    int trained() const { return d_model->trained_rank; }
    bool explain();
    double sampling(int j);
    const cmatrix& equalised_signatures();
    const cmatrix& gather(int j, int left_out);
    void pose(int j, int left_out = 0);
    void absorb(int j);
    bool overpowers(int j) const;
    void search(int j);
    void refit(int j);
    void solve_afresh(bool with_waveforms);
    bool two_share_their_paths() const;
    bool follow();
    void polish_jointly();
    void straighten();

    const noise_model* d_model = nullptr;
    manifold* d_array = nullptr;
    std::vector<resolved_emitter> d_emitters;
    emitter_memory d_memory;
    int d_most_paths = max_paths;

    mixing d_mixing;
    path_fit d_fit;
    path_search d_search;
    rvector d_absorbed, d_scales;
    rvector d_thermal, d_powers, d_equaliser; //!< for each antenna
    atoms d_joint_paths;
    std::vector<int> d_joint;
    cmatrix d_signatures, d_targets, d_others; //!< as the fits see them: with the gains undone
    cmatrix d_found;
    cmatrix d_bends; //!< [n, rank]: what the fits put down to the ghosts
    cvector d_before;
};

} // namespace gr::subspace
