// SPDX-License-Identifier: GPL-3.0-or-later
#include "beamforming/beamformer.h"
#include "common/require.h"
#include "queued_block.h"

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
          d_tagged(waveforms)
    {
        deepen_outputs(*this, waveforms, 1 << 18);
    }

private:
    //! Results that come from a file could run far ahead of their samples.
    static constexpr std::size_t most_waiting_windows = 1024;

    int fresh_samples(const gr_vector_int& available) const
    {
        return *std::min_element(available.begin(), available.begin() + d_channels);
    }

    void begin_run() override
    {
        d_former = beamformer(d_channels, static_cast<int>(d_tagged.size()));
        std::fill(d_tagged.begin(), d_tagged.end(), 0);
    }

    bool ready(const gr_vector_int& available) const override
    {
        return fresh_samples(available) > 0 || (available[d_channels] > 0 && wants_results());
    }

    bool wants_results() const
    {
        return d_former.waiting_windows() < most_waiting_windows || samples_ended();
    }

    bool samples_ended() const
    {
        bool ended = false;
        for (int port = 0; port < d_channels; ++port)
            ended = ended || input_ended(port);
        return ended;
    }

    bool inputs_ended() const override
    {
        return samples_ended() && input_ended(d_channels) && shortest_input_ended();
    }

    int connected_ports() const { return detail()->noutputs(); }

    void accept(const gr_vector_int& available, const gr_vector_const_void_star& in) override
    {
        const int arrived = fresh_samples(available);
        pass_tags(nitems_read(0) + arrived);
        d_former.hold(reinterpret_cast<const sample* const*>(in.data()), arrived);
        for (int port = 0; port < d_channels; ++port)
            consume(port, arrived);
        if (wants_results())
            take_items(d_channels, available, in, d_result, [&] { d_former.steer(d_result); });
        d_former.run(connected_ports(), d_emit);
    }

    void flush() override { d_former.finish(connected_ports(), d_emit); }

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

    std::vector<std::uint32_t> d_tagged;
    std::vector<gr::tag_t> d_tags;
    const beamformer::handler d_emit = [this](int port, std::uint32_t id, const sample* part,
                                              int count) {
        if (std::exchange(d_tagged[port], id) != id)
            add_item_tag(port, next_offset(port), d_source_key, pmt::from_long(id));
        std::copy_n(part, count, static_cast<sample*>(append(port, count)));
    };
};

} // namespace

beamform::sptr beamform::make(int channels, int waveforms)
{
    return gnuradio::make_block_sptr<beamform_impl>(
        checked_channels(channels), require_range("waveforms", waveforms, 1, max_channels));
}

} // namespace gr::subspace
