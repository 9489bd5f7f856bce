// SPDX-License-Identifier: GPL-3.0-or-later
#include "attempt.h"
#include "capture_tags.h"
#include "io/files.h"
#include "io/heimdall_client.h"
#include "io/numbers.h"
#include "io/unpack.h"

#include <gnuradio/io_signature.h>

#include <utility>

namespace gr::subspace {

namespace {

class kraken_source_impl final : public kraken_source, attempting
{
public:
    kraken_source_impl(int channels, const kraken_settings& settings)
        : gr::sync_block("kraken_source", io_signature::make(0, 0, 0), io_signature::make(0, 0, 0)),
          d_settings(settings), d_client(settings, [this](const auto& state) { report(state); }),
          d_channels(channels ? channels : naming_file(settings.host, [this] {
              return d_client.discover_channels();
          }))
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
        d_client.tune(require_range("frequency", frequency_hz, 1e5, 1e10), unknown);
    }

    void set_gain(double gain_db) override
    {
        d_client.tune(unknown, require_range("gain_db", gain_db, 0, 50));
    }

    bool start() override
    {
        d_position = d_frame.header.samples;
        d_resuming = d_frame.header.samples > 0;
        d_client.start(d_channels);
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
        for_each_capture_tag(d_frame.change,
                             [this](const pmt::pmt_t& key, const pmt::pmt_t& value) {
                                 for (int c = 0; c < d_channels; ++c)
                                     add_item_tag(c, nitems_written(c), key, value);
                             });
    }

    void report(const std::string& state)
    {
        if (state != "streaming")
            d_logger->warn("{}", state);
        message_port_pub(d_status_port, pmt::intern(state));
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
    heimdall::client d_client;
    const int d_channels;
    heimdall::received_frame d_frame;
    std::uint32_t d_position = 0;
    bool d_resuming = false;
};

} // namespace

kraken_settings kraken_settings::at(std::string address)
{
    const std::string given = address;
    if (address.rfind("kraken://", 0) == 0)
        address.erase(0, 9);
    if (!address.empty() && address.back() == '/')
        address.pop_back();
    kraken_settings settings;
    const std::size_t colon = address.rfind(':');
    if (colon != std::string::npos && (address.find(':') == colon || address[colon - 1] == ']')) {
        const double port = parse_number(address.substr(colon + 1)).value_or(0);
        if (!(port >= 1 && port <= 65535) || port != std::floor(port))
            refuse("address is ", quote(given), ", but its port must be from 1 to 65535");
        settings.port = static_cast<int>(port);
        address.erase(colon);
    }
    if (address.size() > 1 && address.front() == '[' && address.back() == ']')
        address = address.substr(1, address.size() - 2);
    if (address.find_first_of("/ @") != std::string::npos)
        refuse("address is ", quote(given), ", but must be kraken://HOST or kraken://HOST:PORT");
    if (!address.empty())
        settings.host = address;
    return settings;
}

kraken_source::sptr kraken_source::make(int channels, const kraken_settings& settings)
{
    require_range("channels", channels, 0, 32);
    require_range("protocol", settings.protocol, 0, 2);
    require_range("port", settings.port, 0, 65535);
    require_range("control_port", settings.control_port, 0, 65535);
    require_positive("sample_rate", settings.sample_rate);
    return gnuradio::make_block_sptr<kraken_source_impl>(channels, settings);
}

} // namespace gr::subspace
