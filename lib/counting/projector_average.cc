// SPDX-License-Identifier: GPL-3.0-or-later
#include "simd/dispatch.h"
#include "simd/waveform_kernels.h"

#include <gnuradio/subspace/sensing/projector_average.h>

#include <algorithm>

namespace gr::subspace {

void add_projector(const cmatrix& basis, int dimension, double weight, cmatrix& sum)
{
    if (dimension > 0)
        simd::kernels<simd::waveform_kernels>().add_gram(
            reinterpret_cast<const double*>(basis.data()), static_cast<int>(basis.rows()),
            dimension, weight, reinterpret_cast<double*>(sum.data()));
}

projector_average::projector_average(int channels, const sensing_settings& settings,
                                     mean_handler handler)
    : d_kind(settings.resolved(channels).average), d_hop(*settings.resolved(channels).hop),
      d_handler(std::move(handler)), d_ring(settings.frames),
      d_sum(cmatrix::Zero(channels, channels)), d_mean(channels)
{
}

const projector_average::held_frame& projector_average::held(int age) const
{
    const int place = d_next - 1 - age;
    return d_ring[place < 0 ? place + d_ring.size() : place];
}

void projector_average::add(const frame_subspace& frame)
{
    if (frame.span.starts_segment)
        finish();
    const auto frames = static_cast<int>(d_ring.size());
    held_frame& slot = d_ring[d_next];
    if (d_kind == averaging::exponential) {
        const double decay = 1 - 2.0 / (frames + 1);
        d_sum *= decay;
        d_weight *= decay;
    } else if (d_count == frames) {
        add_projector(slot.basis, slot.dimension, -1, d_sum);
        d_weight -= slot.usable ? 1 : 0;
    }

    // Items may come from a file or another host.
    const auto n = static_cast<int>(d_sum.rows());
    slot.dimension = frame.usable ? std::clamp(frame.dimension, 0, n) : 0;
    slot.span = frame.span;
    slot.statistic = frame.statistic;
    slot.usable = frame.usable;
    slot.full = frame.usable && frame.full;
    if (d_kind == averaging::sliding)
        slot.basis = frame.basis;
    add_projector(frame.basis, slot.dimension, 1, d_sum);
    d_weight += frame.usable ? 1 : 0;
    d_mean.channels = frame.channels;
    d_count = std::min(d_count + 1, frames);
    ++d_uncovered;

    if (++d_next == frames) {
        d_next = 0;
        // Summing afresh once a window keeps rounding from building up.
        if (d_kind == averaging::sliding) {
            d_sum.setZero();
            for (const held_frame& each : d_ring)
                add_projector(each.basis, each.dimension, 1, d_sum);
        }
    }
    if (frame.span.ends_segment || (d_kind == averaging::block && d_count == frames))
        finish();
    else if (d_count == frames && d_uncovered >= d_hop)
        hand_on();
}

void projector_average::finish()
{
    if (d_uncovered > 0)
        hand_on();
    d_next = d_count = 0;
    d_sum.setZero();
    d_weight = 0;
}

void projector_average::hand_on()
{
    const extent& first = held(d_count - 1).span;
    extent& span = d_mean.span;
    span = held(0).span;
    span.sample_count += span.sample_start - first.sample_start;
    span.sample_start = first.sample_start;
    span.time_s = first.time_s;
    span.starts_segment = first.starts_segment;

    d_mean.frames = 0;
    d_mean.statistic = 0;
    d_mean.busy = {};
    int full = 0;
    for (int age = d_count - 1; age >= 0; --age) {
        const held_frame& frame = held(age);
        d_mean.frames += frame.usable ? 1 : 0;
        full += frame.full ? 1 : 0;
        if (frame.statistic > 1) {
            if (d_mean.statistic <= 1)
                d_mean.busy.start = frame.span.sample_start;
            d_mean.busy.end = frame.span.sample_start + frame.span.sample_count;
        }
        d_mean.statistic = std::max(d_mean.statistic, frame.statistic);
    }
    d_mean.full = 2 * full > d_mean.frames;
    d_mean.projector = d_sum.selfadjointView<Eigen::Lower>();
    d_mean.projector *= d_mean.frames > 0 ? 1 / d_weight : 0;
    d_uncovered = 0;
    d_handler(d_mean);
}

} // namespace gr::subspace
