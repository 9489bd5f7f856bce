// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "channel_health.h"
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

//! What the receiver adds to the emitters, and the map that takes it out again.
struct receiver_model {
    channel_health health;
    double colour = 1;    //!< samples per independent snapshot
    rvector balance;      //!< of the live channels' noise powers
    linear_map whitener;  //!< [dimensions, n]: leaves white noise and no ghosts
    linear_map colourer;  //!< [n, dimensions]: back to the antennas
    bool crowded = false; //!< whether the noise may be made of emitters
    cmatrix noise;        //!< thermal noise and ghosts, where the whitened floor is 1
};

//! Needs a usable frame. With fewer than two live channels the maps are empty.
receiver_model fit_receiver(const measured_window& window, bool mean_removed, double tolerance,
                            const noise_reference& reference, const receiver_model& earlier);

} // namespace gr::subspace
