// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "angular_view.h"
#include "separation.h"
#include "tracker.h"

namespace gr::subspace {

//! Turns one band's noise models into results, and remembers what carries over between windows.
class band_recovery
{
public:
    band_recovery(antenna_array array, const search_region& region, int ports, int band = 0,
                  int bands = 1);

    void set_region(const search_region& region);

    //! For a model whose count comes from the sensing chain.
    void recover(const noise_model& model, recovery_result& result);

    //! For a model whose count is a guess. The result's count is that of the plausible emitters.
    void recover_guessed(const noise_model& model, recovery_result& result);

    //! For a model that is not split, having too few snapshots.
    void recover_snapshots(const noise_model& model, matrix_in interference,
                           recovery_result& result);

private:
    void steer_for(const noise_model& model);
    void report(std::vector<resolved_emitter>& emitters, const noise_model& model,
                recovery_result& result);

    antenna_array d_array;
    search_region d_region;
    std::optional<manifold> d_manifold;
    double d_carrier_hz = unknown;
    rvector d_used;
    separation d_separation;
    tracker d_tracker;
    angular_view d_view;
    std::vector<resolved_emitter*> d_sources;
};

//! Makes `result` say what was sensed, and list no source.
void clear_result(const decision& sensed, recovery_result& result);

} // namespace gr::subspace
