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
    const std::size_t kept = held();
    if (static_cast<double>((kept + count) * d_store.size()) > 4 * max_window_samples)
        refuse("Beamform holds ", kept, " samples a channel, and no result comes for them");
    const bool compacts = d_begin >= kept;
    const std::size_t end = compacts ? kept : d_end;
    for (std::size_t channel = 0; channel < d_store.size(); ++channel) {
        std::vector<sample>& store = d_store[channel];
        if (compacts)
            std::copy_n(store.data() + d_begin, kept, store.data());
        if (store.size() < end + count)
            store.resize(end + count);
        std::copy_n(in[channel], count, store.data() + end);
    }
    d_begin = end - kept;
    d_end = end + count;
}

const sample* const* beamformer::release(std::size_t count)
{
    for (std::size_t channel = 0; channel < d_store.size(); ++channel)
        d_released[channel] = d_store[channel].data() + d_begin;
    d_begin += count;
    return d_released.data();
}

} // namespace gr::subspace
