// SPDX-License-Identifier: GPL-3.0-or-later
#include "attempt.h"
#include "capture_tags.h"
#include "io/files.h"
#include "io/tag_json.h"
#include "io/unpack.h"
#include "radio/heimdall_client.h"

#include <gnuradio/io_signature.h>

#include <utility>

namespace gr::subspace {

namespace {

double checked_frequency(double hz) { return require_range("frequency", hz, 1e5, 1e10); }
double checked_gain(double gain_db) { return require_range("gain_db", gain_db, 0, 50); }

class kraken_source_impl final : public kraken_source, attempting
{
public:
    kraken_source_impl(int channels, const kraken_settings& settings)
        : gr::sync_block("kraken_source", io_signature::make(0, 0, 0), io_signature::make(0, 0, 0)),
          d_settings(settings), d_client(settings, [this](const auto& state) { report(state); }),
          d_channels(channels ? channels : d_client.discover_channels())
    {
        set_output_signature(io_signature::make(d_channels, d_channels, sizeof(sample)));
        message_port_register_out(d_status_port);
        const pmt::pmt_t command_port = pmt::intern("command");
        message_port_register_in(command_port);
        set_msg_handler(command_port, [this](const pmt::pmt_t& command) { obey(command); });
    }

    int channels() const override { return d_channels; }
    const kraken_settings& settings() const override { return d_settings; }
    double frequency_hz() const override { return d_client.current_statistics().frequency_hz; }
    double sample_rate() const override { return d_client.current_statistics().sample_rate; }
    std::uint64_t reconnects() const override { return d_client.current_statistics().reconnects; }

    std::map<std::string, std::uint64_t> dropped() const override
    {
        return d_client.current_statistics().dropped;
    }

    void set_frequency(double frequency_hz) override
    {
        d_client.tune({ checked_frequency(frequency_hz), unknown });
    }

    void set_gain(double gain_db) override { d_client.tune({ unknown, checked_gain(gain_db) }); }

    bool start() override
    {
        d_position = d_frame.header.samples;
        d_resuming = d_frame.header.samples > 0;
        d_client.start(d_channels);
        const std::lock_guard lock(d_status_mutex);
        d_started = true;
        for (const std::string& state : std::exchange(d_early_states, {}))
            message_port_pub(d_status_port, pmt::intern(state));
        return true;
    }

    bool stop() override
    {
        d_client.stop();
        return true;
    }

    int work(int noutput_items, gr_vector_const_void_star& /*in*/,
             gr_vector_void_star& out) override
    {
        // The wait is short, because the scheduler sees a stop or a message only between calls.
        if (d_position == d_frame.header.samples && !attempt(d_logger, [this] {
                if (d_client.take(d_frame, std::chrono::milliseconds(50)))
                    begin_frame();
            }))
            return WORK_DONE;

        const heimdall::frame_header& header = d_frame.header;
        const std::uint32_t count =
            std::min<std::uint32_t>(noutput_items, header.samples - d_position);
        for (int c = 0; c < d_channels && count > 0; ++c) {
            auto* to = static_cast<sample*>(out[c]);
            unpack_samples(header.format,
                           d_frame.payload.data() + c * header.channel_bytes() +
                               std::size_t{ d_position } * sample_bytes(header.format),
                           1, count, &to);
        }
        d_position += count;
        return static_cast<int>(count);
    }

private:
    void begin_frame()
    {
        d_position = 0;
        if (std::exchange(d_resuming, false))
            d_frame.change.gap = "flowgraph paused";
        if (d_frame.change.gap == heimdall::frames_lost)
            report("the server dropped frames: the flowgraph or the network is too slow");
        const auto tag = [this](const pmt::pmt_t& key, const pmt::pmt_t& value) {
            for (int c = 0; c < d_channels; ++c)
                add_item_tag(c, nitems_written(c), key, value);
        };
        for_each_capture_tag(d_frame.change, tag);
        for (const stored_tag& news : d_frame.news)
            tag(pmt::intern(news.key), tag_value_from_json(news.value_json));
    }

    void report(const std::string& state)
    {
        if (state.rfind("cannot", 0) == 0)
            d_logger->error("{}", state);
        else if (state != "streaming")
            d_logger->warn("{}", state);
        const std::lock_guard lock(d_status_mutex);
        if (d_started)
            message_port_pub(d_status_port, pmt::intern(state));
        else if (d_early_states.size() < 100)
            d_early_states.push_back(state);
    }

    void obey(const pmt::pmt_t& command)
    {
        try {
            if (const auto frequency = number_named(command, "freq"))
                set_frequency(*frequency);
            if (const auto gain = number_named(command, "gain"))
                set_gain(*gain);
        } catch (const std::invalid_argument& error) {
            report(text("command ignored: ", error.what()));
        }
    }

    const pmt::pmt_t d_status_port = pmt::intern("status");
    const kraken_settings d_settings;
    std::mutex d_status_mutex;
    bool d_started = false;
    std::vector<std::string> d_early_states; //!< from while the channels were being discovered
    heimdall::client d_client;
    const int d_channels;
    heimdall::received_frame d_frame;
    std::uint32_t d_position = 0;
    bool d_resuming = false;
};

} // namespace

kraken_settings kraken_settings::at(std::string address)
{
    const network_address parsed = parse_address(std::move(address), "kraken");
    kraken_settings settings;
    settings.host = parsed.host;
    settings.port = parsed.port;
    return settings;
}

kraken_source::sptr kraken_source::make(int channels, const kraken_settings& settings)
{
    require_range("channels", channels, 0, 32);
    require_range("protocol", settings.protocol, 0, 2);
    require_range("port", settings.port, 0, 65535);
    require_range("control_port", settings.control_port, 0, 65535);
    if (!std::isnan(settings.sample_rate))
        require_positive("sample_rate", settings.sample_rate);
    if (!std::isnan(settings.frequency_hz))
        checked_frequency(settings.frequency_hz);
    if (!std::isnan(settings.gain_db))
        checked_gain(settings.gain_db);
    return gnuradio::make_block_sptr<kraken_source_impl>(channels, settings);
}

} // namespace gr::subspace
