// SPDX-License-Identifier: GPL-3.0-or-later
#include "common/require.h"
#include "queued_block.h"
#include "recovery/beamformer.h"

#include <gnuradio/subspace/beamform.h>
#include <gnuradio/subspace/sensing/settings.h>

namespace gr::subspace {
namespace {

gr::io_signature::sptr beamform_inputs(int channels)
{
    std::vector<int> sizes(channels, sizeof(sample));
    sizes.push_back(item_bytes(recovery_result(channels)));
    return gr::io_signature::makev(channels + 1, channels + 1, sizes);
}

class beamform_impl : public beamform, public queued_block
{
public:
    beamform_impl(int channels, int waveforms)
        : gr::block("beamform", beamform_inputs(channels),
                    gr::io_signature::make(1, waveforms, sizeof(sample))),
          d_channels(channels), d_result(channels), d_former(channels, waveforms),
          d_fresh(channels), d_tagged(waveforms)
    {
        deepen_outputs(*this, waveforms, 1 << 18);
    }

private:
    //! Pieces this long keep every channel in the cache while the ports take turns.
    static constexpr std::uint64_t piece_length = 1024;

    int fresh_samples(const gr_vector_int& available) const
    {
        return *std::min_element(available.begin(), available.begin() + d_channels);
    }

    void begin_run() override
    {
        d_former.drop_held();
        d_owed = 0;
        std::fill(d_tagged.begin(), d_tagged.end(), 0);
    }

    bool ready(const gr_vector_int& available) const override
    {
        return fresh_samples(available) > 0 || (d_owed == 0 && available[d_channels] > 0);
    }

    bool inputs_ended() const override
    {
        bool samples_ended = false;
        for (int port = 0; port < d_channels; ++port)
            samples_ended = samples_ended || input_ended(port);
        return samples_ended && input_ended(d_channels) && shortest_input_ended();
    }

    void accept(const gr_vector_int& available, const gr_vector_const_void_star& in) override
    {
        const int arrived = fresh_samples(available);
        const std::uint64_t end = nitems_read(0) + arrived;
        pass_tags(end);
        for (int port = 0; port < d_channels; ++port)
            d_fresh[port] = static_cast<const sample*>(in[port]);
        d_fresh_count = arrived;

        int results = 0;
        for (pay(); d_owed == 0 && results < available[d_channels]; pay()) {
            const auto* const items = static_cast<const char*>(in[d_channels]);
            read_item(items + item_size(d_result) * results++, d_result);
            d_former.steer(d_result);
            const extent& span = d_result.sensed.span;
            const std::uint64_t next = end - d_fresh_count - d_former.held();
            d_owed = std::max(span.sample_start + span.sample_count, next) - next;
        }
        d_former.hold(d_fresh.data(), d_fresh_count);
        for (int port = 0; port < d_channels; ++port)
            consume(port, arrived);
        consume(d_channels, results);
    }

    void flush() override
    {
        d_fresh_count = 0;
        d_owed = d_former.held();
        pay();
    }

    //! Emits what there is of the current window: held samples first, then fresh ones in place.
    void pay()
    {
        while (d_owed > 0 && (d_former.held() > 0 || d_fresh_count > 0)) {
            const bool held = d_former.held() > 0;
            const std::uint64_t present = held ? d_former.releasable() : d_fresh_count;
            const auto count = static_cast<int>(std::min({ d_owed, present, piece_length }));
            emit_piece(held ? d_former.release(count) : d_fresh.data(), count);
            d_owed -= count;
            if (held)
                continue;
            for (const sample*& next : d_fresh)
                next += count;
            d_fresh_count -= count;
        }
    }

    void emit_piece(const sample* const* in, int count)
    {
        for (int port = 0; connected(port); ++port) {
            if (d_former.source_on(port) != d_tagged[port]) {
                d_tagged[port] = d_former.source_on(port);
                add_item_tag(port, next_offset(port), d_source_key, pmt::from_long(d_tagged[port]));
            }
            d_former.combine(in, count, port, static_cast<sample*>(append(port, count)));
        }
    }

    void pass_tags(std::uint64_t end)
    {
        get_tags_in_range(d_tags, 0, nitems_read(0), end);
        for (const gr::tag_t& tag : d_tags)
            for (int port = 0; connected(port); ++port)
                add_item_tag(port, tag);
    }

    const pmt::pmt_t d_source_key = pmt::intern("source");
    int d_channels;
    recovery_result d_result;
    beamformer d_former;

    std::uint64_t d_owed = 0; //!< samples that the current weights have yet to act on
    std::vector<const sample*> d_fresh;
    int d_fresh_count = 0;
    std::vector<std::uint32_t> d_tagged;
    std::vector<gr::tag_t> d_tags;
};

} // namespace

beamform::sptr beamform::make(int channels, int waveforms)
{
    return gnuradio::make_block_sptr<beamform_impl>(
        checked_channels(channels), require_range("waveforms", waveforms, 1, max_channels));
}

} // namespace gr::subspace
