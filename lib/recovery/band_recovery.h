// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "bearings/direction_finder.h"
#include "separation/bursts.h"
#include "separation/separation.h"
#include "tracking/tracker.h"

namespace gr::subspace {

//! Turns one band's noise models into results, and remembers what carries over between windows.
class band_recovery
{
public:
    band_recovery(antenna_array array, const recovery_settings& settings, int band = 0,
                  int bands = 1);

    //! As a new one, but it keeps its storage, and its tables if array and region are the same.
    void restart(const antenna_array& array, const recovery_settings& settings);

    void set_region(const search_region& region);

    void recover(const noise_model& whole, recovery_result& result);

    //! For a model that is not split, having too few snapshots.
    void recover_snapshots(const noise_model& model, matrix_in interference,
                           recovery_result& result);

private:
    manifold* steer_for(const noise_model& model);
    void report(std::vector<resolved_emitter>& emitters, const noise_model& model,
                recovery_result& result);
    void draw_spectrum(const std::vector<resolved_emitter>& emitters, recovery_result& result);
    distrust judge(const noise_model& model) const;

    antenna_array d_array;
    search_region d_region;
    bool d_calibrated;
    std::optional<direction_finder> d_finder;
    double d_carrier_hz = unknown;
    rvector d_used;
    burst_remover d_bursts;
    separation d_separation;
    tracker d_tracker;
    std::vector<resolved_emitter*> d_sources;
    cmatrix d_drawn;
};

//! Finds now, and not at the first source, whether the array can search the region. Throws
//! std::invalid_argument if not.
void check_searchable(const antenna_array& array, const search_region& region);

//! Makes `result` say what was sensed, and list no source.
void clear_result(const decision& sensed, recovery_result& result);

} // namespace gr::subspace
