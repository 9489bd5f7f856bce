// SPDX-License-Identifier: GPL-3.0-or-later
#include "common/hermitian_eigen.h"
#include "per_band.h"
#include "queued_block.h"

#include <gnuradio/subspace/eigenvalue_order.h>
#include <gnuradio/subspace/sensing/pooled_statistics.h>

namespace gr::subspace {
namespace {

class eigenvalue_order_impl : public eigenvalue_order, public queued_block
{
public:
    eigenvalue_order_impl(int channels, int frames, const order_rule_settings& settings)
        : gr::block("eigenvalue_order", item_signature(1, frame_statistics(channels)),
                    gr::io_signature::make(1, 1, sizeof(float))),
          d_frames(frames), d_settings(settings), d_frame(channels),
          d_pools([channels] { return pooled_statistics(channels); })
    {
    }

    void set_rule(const order_rule_settings& settings) override
    {
        settings.check();
        const std::lock_guard lock(d_mutex);
        d_settings = settings;
    }

private:
    void begin_run() override { d_pools.clear(); }

    void accept(const gr_vector_int& available, const gr_vector_const_void_star& in) override
    {
        take_items(0, available, in, d_frame, [this] {
            pooled_statistics& pool = d_pools[d_frame.span];
            if (d_frame.span.starts_segment)
                decide(pool);
            pool.add(d_frame);
            if (pool.frames() == d_frames || d_frame.span.ends_segment)
                decide(pool);
        });
    }

    void flush() override
    {
        for (auto& [band, pool] : d_pools)
            decide(pool);
    }

    void decide(pooled_statistics& pool)
    {
        if (pool.frames() == 0)
            return;
        const frame_statistics& window = pool.take();
        int order = 0;
        if (window.snapshots > 0) {
            d_eigen.compute(window.covariance);
            // Channels that were left out would pass for a noise floor of zero.
            const auto live = (window.covariance.diagonal().real().array() > 0).count();
            order = estimate_order(d_eigen.values().head(live), window.snapshots, d_settings);
        }
        *static_cast<float*>(append(0)) = static_cast<float>(order);
    }

    int d_frames;
    order_rule_settings d_settings;
    frame_statistics d_frame;
    per_band<pooled_statistics> d_pools;
    hermitian_eigen d_eigen;
};

} // namespace

eigenvalue_order::sptr eigenvalue_order::make(int channels, int frames,
                                              const order_rule_settings& settings)
{
    checked_channels(channels);
    require_range("frames", frames, 1, max_frames);
    settings.check();
    return gnuradio::make_block_sptr<eigenvalue_order_impl>(channels, frames, settings);
}

} // namespace gr::subspace
