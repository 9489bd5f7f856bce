// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "channel_health.h"
#include "dimension_test.h"
#include "ghosts.h"
#include "simd/eigen_kernels.h"

namespace gr::subspace {

//! A matrix in the form that the batch eigensolver takes.
class linear_map
{
public:
    linear_map() = default;
    explicit linear_map(cmatrix matrix);

    int rows() const { return static_cast<int>(d_matrix.rows()); }
    simd::banded_map banded() const;

private:
    cmatrix d_matrix;
    std::vector<int> d_first;
    std::vector<int> d_last;
};

//! Receiver noise that was measured while the band was quiet.
struct noise_reference {
    cmatrix sum; //!< of covariances, each times its snapshots
    double snapshots = 0;
};

//! Frames too short or too oversampled to show a subspace are analysed several at a time.
struct frame_grouping {
    frame_grouping() = default;
    frame_grouping(const measured_window& window, int dimensions, double colour, bool mean_removed);

    //! The group of the usable frames from `first(group)` up to `first(group + 1)`.
    int first(int group) const { return usable_frames * group / groups; }

    //! The covariance of a group; `storage` is used if it has several frames.
    const cmatrix& covariance(const measured_window& window, int group, cmatrix& storage) const;

    int usable_frames = 0;
    int groups = 0;
    double frame_snapshots = 0;
    double snapshots = 0; //!< of the smallest group
};

//! A map from the antennas to coordinates in which the noise is white, and back.
struct whitening {
    cmatrix forward;  //!< [dimensions, n]
    cmatrix backward; //!< [n, dimensions]
};

//! What the receiver adds to the emitters of one scene, and the map that takes it out again.
//! Covariances and amplitudes are for a whitened noise floor of 1.
struct receiver_model {
    // Of the receiver alone.
    channel_health health;
    double colour = 1; //!< samples per independent snapshot
    rvector balance;   //!< of the live channels' noise powers, when they were last plain to see
    whitening thermal; //!< of the live channels
    bool sky = false;  //!< whether `thermal` takes in noise from all directions

    // Of the scene.
    dimension_test scene_test; //!< for the typical frames, whitened by `thermal`
    int dimensions = 0;        //!< which pass that test: emitters and ghosts
    cmatrix noise_filter;      //!< the projector on the others, in antenna coordinates
    cmatrix signal_filter;     //!< the inverse of the covariance within them
    cmatrix ghosts;            //!< [n, ghosts]: responses times amplitudes, the echoes first
    cmatrix echo_parents;      //!< [n, echoes]
    int narrow = 0;            //!< see `ghost_set`
    bool crowded = false;      //!< whether what is taken for noise may be more emitters
    double hidden = 0;         //!< over 1 if its waveforms show that it is
    double floor = 0;          //!< the whitened noise under those, if their spectrum shows it

    linear_map whitener; //!< [dimensions, n]: leaves white noise and no ghosts
    linear_map colourer; //!< [n, dimensions]: back to the antennas
    cmatrix noise;       //!< thermal noise and ghosts

    int emitters() const { return dimensions - static_cast<int>(ghosts.cols()); }
};

struct fit_conditions {
    bool mean_removed;
    double tolerance;
    const noise_reference& reference;
};

//! With fewer than two live channels in `health`, the maps are empty.
receiver_model fit_receiver(const window_waveforms& samples, const channel_health& health,
                            const fit_conditions& conditions, const receiver_model& earlier);

} // namespace gr::subspace
