// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "common/scratch.h"
#include "receiver/dimension_test.h"
#include "receiver/receiver_tracker.h"
#include "waveforms/signature_memory.h"

#include <gnuradio/subspace/sensing/items.h>

#include <optional>

namespace gr::subspace {

//! What the analysis of one band carries from window to window, and its latest results.
struct band_state {
    band_state(int n, int frames, bool removes_dc);

    bool remove_dc;
    meter_memory meter;
    receiver_tracker receiver;
    int typical_dimension = 0; //!< of the last window's frames
    bool overloaded = false;
    noise_reference reference;

    frame_grouping grouping;
    int tested_dimensions = 0;
    double tolerance = 0;
    dimension_test frame_test;
    dimension_test burst_test;

    std::vector<frame_subspace> subspaces;
    //! One for each frame, or one for the whole window, or none if nobody wants them.
    std::vector<frame_statistics> statistics;
    signature_memory signatures;
};

struct analysis_rules {
    std::optional<int> dimension;
    double tolerance = 1;      //!< as a ratio
    std::vector<double> edges; //!< `noise_edges`, once there is a noise reference
};

//! From a window of samples to a subspace for each frame. Holds nothing but working space.
class window_analyser
{
public:
    window_analyser(int n, int frames, worker_pool& pool);

    //! Fills the first `samples.frames` results of `band`, except for their spans and delays.
    //! Adds the window to `learning` if that is given.
    void analyse(const sample_window& samples, const analysis_rules& rules, band_state& band,
                 noise_reference* learning);

    //! The same for a window of one frame, of which only the covariance is known.
    void analyse(const cmatrix& covariance, std::size_t snapshots, const analysis_rules& rules,
                 band_state& band);

private:
    struct solver_space {
        scratch kernel;
        std::vector<double> values;
        std::vector<double> with_floor;
    };

    void hand_out(const measured_window& window, band_state& band);
    void solve_window(const measured_window& window, const analysis_rules& rules, band_state& band);
    void solve_groups(const measured_window& window, const analysis_rules& rules, band_state& band);
    void solve_batch(int first, int count, const dimension_test& test, const analysis_rules& rules,
                     const band_state& band, solver_space& space);
    void pool_groups(const measured_window& window, int lowest, int highest, bool calibrated,
                     const analysis_rules& rules, band_state& band);
    int typical_dimension(int groups);
    void find_steady_frames(const measured_window& window, const band_state& band);
    void report_statistics(const measured_window& window, band_state& band) const;

    worker_pool& d_pool;
    window_meter d_meter;
    scene_workspace d_scene;
    std::vector<solver_space> d_spaces; //!< one a worker

    // One of each for a group, and one more for all steady groups together.
    std::vector<cmatrix> d_sums;
    std::vector<const cmatrix*> d_covariances;
    std::vector<frame_subspace*> d_results;
    std::vector<double> d_floors;
    std::vector<int> d_sure_dimensions; //!< which chance does not explain
    frame_subspace d_pooled_result;
    std::vector<int> d_dimensions;
    std::vector<int> d_steady_frames;
};

} // namespace gr::subspace
