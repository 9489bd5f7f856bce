// SPDX-License-Identifier: GPL-3.0-or-later
#include "per_band.h"
#include "queued_block.h"

#include <gnuradio/subspace/sensing/projector_average.h>
#include <gnuradio/subspace/subspace_average.h>

namespace gr::subspace {
namespace {

class subspace_average_impl : public subspace_average, public queued_block
{
public:
    subspace_average_impl(int channels, const sensing_settings& settings)
        : gr::block("subspace_average", item_signature(1, frame_subspace(channels)),
                    item_signature(1, mean_projector(channels))),
          d_frame(channels), d_averages([this, channels, settings] {
              return projector_average(channels, settings,
                                       [this](const mean_projector& mean) { emit(0, mean); });
          })
    {
        deepen_outputs(*this, 1, 256);
    }

private:
    void begin_run() override { d_averages.clear(); }

    void accept(const gr_vector_int& available, const gr_vector_const_void_star& in) override
    {
        take_items(0, available, in, d_frame, [this] { d_averages[d_frame.span].add(d_frame); });
    }

    void flush() override
    {
        for (auto& [band, average] : d_averages)
            average.finish();
    }

    frame_subspace d_frame;
    per_band<projector_average> d_averages;
};

} // namespace

subspace_average::sptr subspace_average::make(int channels, const sensing_settings& settings)
{
    return gnuradio::make_block_sptr<subspace_average_impl>(channels, settings.resolved(channels));
}

} // namespace gr::subspace
