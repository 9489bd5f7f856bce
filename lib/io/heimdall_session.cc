// SPDX-License-Identifier: GPL-3.0-or-later
#include "heimdall_session.h"

#include "files.h"
#include "json.h"

#include <boost/endian/conversion.hpp>

#include <algorithm>
#include <utility>

namespace gr::subspace::heimdall {

namespace {

using namespace std::chrono_literals;

constexpr int v1_port = 5000, v2_port = 8091;
constexpr auto connect_patience = 2s, reply_patience = 5s;

//! The tuners' steps, in tenths of a dB. Version 1 refuses any other value.
std::uint32_t nearest_gain_step(double gain_db)
{
    constexpr std::array steps = { 0,   9,   14,  27,  37,  77,  87,  125, 144, 157,
                                   166, 197, 207, 229, 254, 280, 297, 328, 338, 364,
                                   372, 386, 402, 421, 434, 439, 445, 480, 496 };
    return *std::min_element(steps.begin(), steps.end(), [&](int a, int b) {
        return std::abs(a - 10 * gain_db) < std::abs(b - 10 * gain_db);
    });
}

class v1_command
{
public:
    explicit v1_command(const char* name) { std::copy_n(name, 4, d_bytes.begin()); }
    unsigned char* arguments() { return d_bytes.data() + 4; }

    void send(tcp_connection& control) const
    {
        control.write({ reinterpret_cast<const char*>(d_bytes.data()), d_bytes.size() });
    }

    void execute(tcp_connection& control) const
    {
        send(control);
        std::array<char, 128> reply{};
        control.read(reply.data(), reply.size(), reply_patience);
        if (std::string_view(reply.data(), 4) != "FNSD")
            refuse("the server answered ", quote({ reply.data(), 4 }));
    }

private:
    std::array<unsigned char, 128> d_bytes{};
};

void tune_v1(tcp_connection& control, double frequency_hz, double gain_db, int channels)
{
    v1_command("INIT").execute(control);
    if (!std::isnan(frequency_hz)) {
        v1_command command("FREQ");
        boost::endian::store_little_u64(command.arguments(), std::llround(frequency_hz));
        command.execute(control);
    }
    if (!std::isnan(gain_db)) {
        v1_command command("GAIN");
        for (int c = 0; c < std::min(channels, 31); ++c)
            boost::endian::store_little_u32(command.arguments() + 4L * c,
                                            nearest_gain_step(gain_db));
        command.execute(control);
    }
    v1_command("EXIT").send(control);
}

//! The server also broadcasts its state on this connection; only replies have a status.
void execute_v2(tcp_connection& control, const output_json& command)
{
    control.write(command.dump() + '\n');
    const auto deadline = std::chrono::steady_clock::now() + reply_patience;
    for (std::string line; std::chrono::steady_clock::now() < deadline && line.size() < 65536;) {
        line += '\0';
        control.read(&line.back(), 1, reply_patience);
        if (line.back() != '\n')
            continue;
        const input_json reply = parse_json(std::exchange(line, ""));
        const auto status = find_text(reply, "status");
        if (status == "error")
            refuse("the server answered ", quote(find_text(reply, "message").value_or("error")));
        if (status)
            return;
    }
    refuse("the server did not answer");
}

} // namespace

session::session(const kraken_settings& settings, const std::atomic<bool>& stopping)
    : d_settings(settings), d_stopping(stopping)
{
    connect();
}

void session::connect()
{
    const bool either = d_settings.port == 0 && d_settings.protocol == 0;
    if (d_settings.port == 0)
        d_settings.port = d_settings.protocol == 2 ? v2_port : v1_port;
    try {
        d_connection.emplace(d_settings.host, d_settings.port, connect_patience, d_stopping);
    } catch (const std::system_error& error) {
        if (!either || error.code() != std::errc::connection_refused)
            throw;
        try {
            d_connection.emplace(d_settings.host, v2_port, connect_patience, d_stopping);
        } catch (const std::system_error& second) {
            throw std::system_error(second.code(),
                                    text(d_settings.host, ", ports ", v1_port, " and ", v2_port));
        }
        d_settings.port = v2_port;
    }
}

frame_header session::read_header(tcp_connection::duration patience)
{
    // Version 2 sends unasked. Version 1 waits for a request for each frame.
    const bool first = std::exchange(d_first, false);
    if (d_settings.protocol == 1 ||
        (d_settings.protocol == 0 && !d_connection->speaks_within(250ms)))
        d_connection->write(first ? "streaming" : "IQDownload");

    std::array<unsigned char, v1_header_bytes> bytes{};
    d_connection->read(bytes.data(), v2_fixed_header_bytes, patience);
    if (d_settings.protocol == 0)
        d_settings.protocol = starts_v1_frame(bytes.data()) ? 1 : 2;
    if (d_settings.protocol == 1) {
        if (starts_v1_frame(bytes.data()))
            d_connection->read(bytes.data() + v2_fixed_header_bytes,
                               bytes.size() - v2_fixed_header_bytes, reply_patience);
        return parse_v1_header(bytes.data());
    }
    frame_header header = parse_v2_header(bytes.data());
    d_connection->read(bytes.data(), v2_tuning_bytes(header), reply_patience);
    parse_v2_tuning(bytes.data(), header);
    header.sample_rate = d_settings.sample_rate;
    header.end_time = timestamp::now();
    return header;
}

void session::read_payload(const frame_header& header, std::vector<char>& payload)
{
    // Grown as the bytes come, so that a length alone takes no memory.
    constexpr std::size_t piece = 4 << 20;
    const std::size_t total = header.payload_bytes();
    payload.reserve(total);
    for (std::size_t done = 0; done < total; done += piece) {
        const std::size_t length = std::min(piece, total - done);
        payload.resize(std::max(payload.size(), done + length));
        d_connection->read(payload.data() + done, length, reply_patience);
    }
}

void session::skip_payload(const frame_header& header)
{
    std::array<char, 65536> ignored; // NOLINT(cppcoreguidelines-pro-type-member-init)
    for (std::size_t done = 0; done < header.payload_bytes(); done += ignored.size())
        d_connection->read(ignored.data(), std::min(ignored.size(), header.payload_bytes() - done),
                           reply_patience);
}

void session::tune(double frequency_hz, double gain_db, int channels) const
{
    const int port = d_settings.control_port ? d_settings.control_port : d_settings.port + 1;
    tcp_connection control(d_settings.host, port, connect_patience, d_stopping);
    if (d_settings.protocol == 1)
        return tune_v1(control, frequency_hz, gain_db, channels);
    if (!std::isnan(frequency_hz))
        execute_v2(control,
                   { { "command", "set_frequency" }, { "frequency", std::llround(frequency_hz) } });
    if (!std::isnan(gain_db))
        execute_v2(control,
                   { { "command", "set_gain" }, { "gain", nearest_gain_step(gain_db) / 10.0 } });
}

} // namespace gr::subspace::heimdall
