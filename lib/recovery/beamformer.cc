// SPDX-License-Identifier: GPL-3.0-or-later
#include "beamformer.h"

#include "common/require.h"
#include "simd/dispatch.h"
#include "simd/recovery_kernels.h"

#include <gnuradio/subspace/sensing/settings.h>

namespace gr::subspace {

beamformer::beamformer(int channels, int ports)
    : d_weights(channels, ports), d_ids(ports), d_store(channels), d_released(channels)
{
}

void beamformer::steer(const recovery_result& result)
{
    if (result.sensed.span.bands > 1)
        refuse("Beamform got the weights of a sub-band, but works with bands=1 only");
    if (result.skipped)
        return;
    std::fill(d_ids.begin(), d_ids.end(), 0);
    for (int j = 0; j < std::min<Eigen::Index>(result.source_count, d_weights.rows()); ++j) {
        const source& found = result.sources[j];
        if (found.port >= 0 && found.port < d_weights.cols()) {
            d_ids[found.port] = found.id;
            d_weights.col(found.port) = result.weights.col(j).cast<sample>();
        }
    }
}

void beamformer::combine(const sample* const* in, int count, int port, sample* out) const
{
    static const auto kernel = simd::kernels<simd::recovery_kernels>().combine;
    if (d_ids[port] == 0)
        std::fill_n(out, count, sample());
    else
        kernel(reinterpret_cast<const float* const*>(in),
               reinterpret_cast<const float*>(d_weights.col(port).data()),
               static_cast<int>(d_weights.rows()), count, reinterpret_cast<float*>(out));
}

void beamformer::hold(const sample* const* in, int count)
{
    const std::size_t needed = d_held + count;
    if (static_cast<double>(needed * d_store.size()) > 4 * max_window_samples)
        refuse("Beamform holds ", d_held, " samples a channel, and no result comes for them");
    if (needed > d_store[0].size()) {
        for (std::vector<sample>& ring : d_store) {
            std::rotate(ring.data(), ring.data() + d_begin, ring.data() + ring.size());
            ring.resize(needed + needed / 4);
        }
        d_begin = 0;
    }
    if (count == 0)
        return;
    const std::size_t end = (d_begin + d_held) % d_store[0].size();
    const std::size_t before_wrap = std::min<std::size_t>(count, d_store[0].size() - end);
    for (std::size_t channel = 0; channel < d_store.size(); ++channel) {
        std::copy_n(in[channel], before_wrap, d_store[channel].data() + end);
        std::copy(in[channel] + before_wrap, in[channel] + count, d_store[channel].data());
    }
    d_held = needed;
}

const sample* const* beamformer::release(std::size_t count)
{
    for (std::size_t channel = 0; channel < d_store.size(); ++channel)
        d_released[channel] = d_store[channel].data() + d_begin;
    d_held -= count;
    d_begin = d_held == 0 ? 0 : (d_begin + count) % d_store[0].size();
    return d_released.data();
}

} // namespace gr::subspace
