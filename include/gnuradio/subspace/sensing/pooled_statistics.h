// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/sensing/items.h>

namespace gr::subspace {

//! The mean of several frames' statistics, weighted by their snapshots, which add up.
class pooled_statistics
{
public:
    explicit pooled_statistics(int channels) : d_sum(channels), d_mean(channels) {}

    void add(const frame_statistics& frame)
    {
        if (d_frames++ == 0)
            d_sum.span = frame.span;
        d_sum.span.sample_count =
            frame.span.sample_start + frame.span.sample_count - d_sum.span.sample_start;
        d_sum.snapshots += frame.snapshots;
        d_sum.covariance += frame.snapshots * frame.covariance;
        d_sum.noise += frame.snapshots * frame.noise;
        if (frame.snapshots > 0) { // echoes cannot be averaged, so the latest stand
            d_sum.echo_count = frame.echo_count;
            d_sum.echoes = frame.echoes;
            d_sum.echo_parents = frame.echo_parents;
        }
    }

    int frames() const { return d_frames; }

    //! The mean so far, which is all zeros without a usable frame. Starts afresh.
    const frame_statistics& take()
    {
        const double share = d_sum.snapshots > 0 ? 1 / d_sum.snapshots : 0;
        d_mean = d_sum;
        d_mean.covariance *= share;
        d_mean.noise *= share;
        d_frames = 0;
        d_sum.snapshots = 0;
        d_sum.echo_count = 0;
        d_sum.covariance.setZero();
        d_sum.noise.setZero();
        return d_mean;
    }

private:
    int d_frames = 0;
    frame_statistics d_sum;
    frame_statistics d_mean;
};

} // namespace gr::subspace
