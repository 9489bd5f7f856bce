// SPDX-License-Identifier: GPL-3.0-or-later
#include "counting/burst_tracker.h"
#include "per_band.h"
#include "queued_block.h"

#include <gnuradio/subspace/io/report.h>
#include <gnuradio/subspace/order_fit.h>
#include <gnuradio/subspace/sensing/order_fitting.h>
#include <gnuradio/subspace/tags.h>

#include <cmath>

namespace gr::subspace {
namespace {

pmt::pmt_t burst_dictionary(const burst_edge& edge, int band)
{
    pmt::pmt_t dictionary = pmt::make_dict();
    const auto add = [&](const char* key, const pmt::pmt_t& value) {
        dictionary = pmt::dict_add(dictionary, pmt::intern(key), value);
    };
    add("event", edge.starts ? tags::burst_start : tags::burst_stop);
    add("band", pmt::from_long(band));
    add("sample", pmt::from_uint64(edge.sample));
    if (!std::isnan(edge.time_s))
        add("time_s", pmt::from_double(edge.time_s));
    return dictionary;
}

class order_fit_impl : public order_fit, public queued_block
{
public:
    explicit order_fit_impl(int channels)
        : gr::block("order_fit", item_signature(1, mean_projector(channels)),
                    gr::io_signature::makev(1, outputs,
                                            { item_bytes(decision(channels)), sizeof(float) })),
          d_mean(channels), d_bands([channels] {
              return band{ order_fitter(channels), {} };
          })
    {
        deepen_outputs(*this, 1, 256);
        message_port_register_out(d_decisions_port);
        message_port_register_out(d_bursts_port);
    }

private:
    static constexpr int outputs = 4;

    struct band {
        order_fitter fitter;
        burst_tracker bursts;
    };

    void begin_run() override { d_bands.clear(); }

    void accept(const gr_vector_int& available, const gr_vector_const_void_star& in) override
    {
        const bool publishes = has_listeners(d_decisions_port);
        take_items(0, available, in, d_mean, [&] {
            band& state = d_bands[d_mean.span];
            const decision& result = state.fitter.decide(d_mean);
            state.bursts.add(result, [&](const burst_edge& edge) { mark(edge, result.span.band); });
            emit(0, result);
            int port = 1;
            for (const double value : { 1.0 * result.count, result.statistic, result.threshold })
                *static_cast<float*>(append(port++)) = static_cast<float>(value);
            if (publishes)
                message_port_pub(d_decisions_port, to_pmt(result));
        });
    }

    void mark(const burst_edge& edge, int band_index)
    {
        const pmt::pmt_t dictionary = burst_dictionary(edge, band_index);
        for (int port = 0; connected(port); ++port)
            add_item_tag(port, next_offset(port),
                         edge.starts ? tags::burst_start : tags::burst_stop, dictionary);
        message_port_pub(d_bursts_port, dictionary);
    }

    // No item is left to carry a tag.
    void flush() override
    {
        for (auto& entry : d_bands)
            entry.second.bursts.finish([&](const burst_edge& edge) {
                message_port_pub(d_bursts_port, burst_dictionary(edge, entry.first));
            });
    }

    const pmt::pmt_t d_decisions_port = pmt::intern("decisions");
    const pmt::pmt_t d_bursts_port = pmt::intern("bursts");
    mean_projector d_mean;
    per_band<band> d_bands;
};

} // namespace

order_fit::sptr order_fit::make(int channels)
{
    return gnuradio::make_block_sptr<order_fit_impl>(checked_channels(channels));
}

} // namespace gr::subspace
