// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/sensing/items.h>

#include <utility>

namespace gr::subspace {

//! The mean of several frames' statistics, weighted by their snapshots, which add up.
class pooled_statistics
{
public:
    explicit pooled_statistics(int channels)
        : d_mean(channels), d_covariance(d_mean.covariance), d_noise(d_mean.noise),
          d_steady(d_mean.steady)
    {
    }

    void add(const frame_statistics& frame)
    {
        if (d_frames++ == 0)
            d_span = frame.span;
        d_span.sample_count =
            frame.span.sample_start + frame.span.sample_count - d_span.sample_start;
        if (!(frame.snapshots > 0))
            return;
        d_snapshots += frame.snapshots;
        d_covariance += frame.snapshots * frame.covariance;
        d_noise += frame.snapshots * frame.noise;
        d_steady_snapshots += frame.steady_snapshots;
        d_steady += frame.steady_snapshots * frame.steady;
        d_steady_noise += frame.steady_snapshots * frame.noise.trace().real();
        d_mean = frame; // responses cannot be averaged, so the latest stand
    }

    int frames() const { return d_frames; }

    //! The mean so far, which is all zeros without a usable frame. Starts afresh.
    const frame_statistics& take()
    {
        const double share = d_snapshots > 0 ? 1 / d_snapshots : 0;
        if (share == 0)
            d_mean.ghost_count = d_mean.echo_count = d_mean.separated_count = 0;
        d_mean.span = d_span;
        d_mean.snapshots = std::exchange(d_snapshots, 0);
        d_mean.covariance = share * d_covariance;
        d_mean.noise = share * d_noise;
        d_mean.steady_snapshots = std::exchange(d_steady_snapshots, 0);
        d_mean.steady =
            (d_steady_noise > 0 ? d_mean.noise.trace().real() / d_steady_noise : 0) * d_steady;
        d_frames = 0;
        d_steady_noise = 0;
        d_steady.setZero();
        d_covariance.setZero();
        d_noise.setZero();
        return d_mean;
    }

private:
    frame_statistics d_mean;
    int d_frames = 0;
    extent d_span;
    double d_snapshots = 0;
    double d_steady_snapshots = 0;
    double d_steady_noise = 0; //!< a sum, like the rest
    cmatrix d_covariance, d_noise, d_steady;
};

} // namespace gr::subspace
