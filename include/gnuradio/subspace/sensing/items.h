// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/items.h>

#include <algorithm>

namespace gr::subspace {

//! One frame's signal subspace, in antenna coordinates.
struct frame_subspace {
    static constexpr item_kind kind = item_kind::frame_subspace;
    explicit frame_subspace(int n) : channels(n), basis(cmatrix::Zero(n, n)) {}

    extent span;
    std::int32_t dimension = 0;
    bool usable = true;   //!< false for silence or non-finite samples; left out of averages
    bool full = false;    //!< no dimension is left that is surely noise
    double statistic = 0; //!< evidence of a signal in this frame; 1 is the threshold
    std::vector<channel_status> channels;
    cmatrix basis; //!< the first `dimension` columns are orthonormal, the others zero

    template <class Self, class Visit>
    static void fields(Self& s, Visit visit)
    {
        visit(s.span, s.statistic, s.channels, s.basis, s.dimension, s.usable, s.full);
    }
};

//! One frame's second moments. Rows and columns of the channels that are left out are zero.
struct frame_statistics {
    static constexpr item_kind kind = item_kind::frame_statistics;
    static constexpr int most_ghosts = 8;
    static constexpr int most_separated = 16;

    explicit frame_statistics(int n)
        : covariance(cmatrix::Zero(n, n)), noise(covariance), steady(covariance),
          ghosts(cmatrix::Zero(n, std::min(n, most_ghosts))), echo_parents(ghosts),
          separated(cmatrix::Zero(n, std::min(n, most_separated))),
          separation_doubts(rvector::Zero(separated.cols()))
    {
    }

    extent span;
    double snapshots = 0; //!< independent ones, so fewer in coloured noise; 0 if unusable
    cmatrix covariance;   //!< mean of x x^H, without DC and with impulses clipped
    cmatrix noise;        //!< the part of it that is no emitter: thermal noise, ghosts and echoes

    //! The same for only the frames without a burst, scaled to the same noise.
    double steady_snapshots = 0;
    cmatrix steady;

    // The matrices below hold responses at the antennas, each times its waveform's amplitude.
    cmatrix ghosts;            //!< `ghost_count` copies of emitters, the `echo_count` echoes first
    cmatrix echo_parents;      //!< for each echo, the waveform that it copies
    cmatrix separated;         //!< `separated_count` emitters that their waveforms tell apart
    rvector separation_doubts; //!< for each, the variance of the share of another that it holds
    std::int32_t ghost_count = 0;
    std::int32_t echo_count = 0;
    std::int32_t separated_count = 0;

    void leave_out_bursts()
    {
        snapshots = steady_snapshots;
        covariance = steady;
    }

    template <class Self, class Visit>
    static void fields(Self& s, Visit visit)
    {
        visit(s.span, s.snapshots, s.covariance, s.noise, s.steady_snapshots, s.steady, s.ghosts,
              s.echo_parents, s.separated, s.separation_doubts, s.ghost_count, s.echo_count,
              s.separated_count);
    }
};

//! From the first to the last frame of a window that showed a signal. Empty if none did.
struct sample_range {
    std::uint64_t start = 0;
    std::uint64_t end = 0;
};

//! The mean of the projectors of a window's frames.
struct mean_projector {
    static constexpr item_kind kind = item_kind::mean_projector;
    explicit mean_projector(int n) : channels(n), projector(cmatrix::Zero(n, n)) {}

    extent span;
    sample_range busy;
    double statistic = 0; //!< the largest of the frames'
    std::vector<channel_status> channels;
    cmatrix projector;
    std::int32_t frames = 0; //!< usable ones
    bool full = false;       //!< whether most of those were

    template <class Self, class Visit>
    static void fields(Self& s, Visit visit)
    {
        visit(s.span, s.busy, s.statistic, s.channels, s.projector, s.frames, s.full);
    }
};

//! What sensing says of one window in one band.
struct decision {
    static constexpr item_kind kind = item_kind::decision;
    explicit decision(int n)
        : channels(n), eigenvalues(rvector::Zero(n)), principal_angles_deg(rvector::Zero(n)),
          basis(cmatrix::Zero(n, n))
    {
    }

    extent span;
    sample_range busy;
    std::int32_t count = 0;  //!< independent emitters
    std::int32_t frames = 0; //!< usable frames; 0 means that the window held no data
    double statistic = 0;    //!< `occupied` is set when this exceeds `threshold`
    double threshold = 1;
    double spread = 0;           //!< sum of k (1 - k) over the eigenvalues
    double chordal_distance = 0; //!< from the previous window's signal subspace
    std::vector<channel_status> channels;
    rvector eigenvalues;          //!< of the mean projector, descending
    rvector principal_angles_deg; //!< to the previous window's signal subspace, ascending
    cmatrix basis;                //!< eigenvectors; the first `count` span the signal subspace
    std::int32_t angle_count = 0; //!< principal angles: the larger of the two dimensions
    bool occupied = false;
    bool full = false; //!< there may be more emitters than the array can count

    template <class Self, class Visit>
    static void fields(Self& s, Visit visit)
    {
        visit(s.span, s.busy, s.count, s.frames, s.statistic, s.threshold, s.spread,
              s.chordal_distance, s.channels, s.eigenvalues, s.principal_angles_deg, s.basis,
              s.angle_count, s.occupied, s.full);
    }
};

} // namespace gr::subspace
