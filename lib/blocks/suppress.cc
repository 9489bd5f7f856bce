// SPDX-License-Identifier: GPL-3.0-or-later
#include "beamforming/suppressor.h"
#include "in_step_block.h"

#include <gnuradio/subspace/suppress.h>

namespace gr::subspace {
namespace {

class suppress_impl : public suppress, public in_step_block
{
public:
    suppress_impl(int channels, suppressor stream)
        : gr::block("suppress", gr::io_signature::make(channels, channels, sizeof(sample)),
                    gr::io_signature::make(1, 1, sizeof(sample))),
          d_fresh(stream), d_stream(std::move(stream))
    {
        deepen_outputs(*this, 1, 1 << 17);
    }

private:
    void begin_run() override { d_stream = d_fresh; }

    void take(const sample* const* in, int count, const std::vector<gr::tag_t>& tags) override
    {
        for (const gr::tag_t& tag : tags)
            add_item_tag(0, tag);
        d_stream.push(in, count, d_emit);
    }

    void flush() override { d_stream.finish(d_emit); }

    const suppressor d_fresh;
    suppressor d_stream;
    const suppressor::handler d_emit = [this](const sample* part, std::int64_t count) {
        std::copy_n(part, count, static_cast<sample*>(append(0, count)));
    };
};

} // namespace

suppress::sptr suppress::make(int channels, int bins, std::optional<int> reference)
{
    return gnuradio::make_block_sptr<suppress_impl>(channels,
                                                    suppressor(channels, bins, reference));
}

} // namespace gr::subspace
