// SPDX-License-Identifier: GPL-3.0-or-later
#include "heimdall_control.h"

#include "io/files.h"
#include "io/json.h"

#include <boost/endian/conversion.hpp>

#include <algorithm>
#include <array>

namespace gr::subspace::heimdall {

namespace {

constexpr std::size_t v1_message_bytes = 128;
constexpr std::size_t longest_v2_line = 1 << 16;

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

    void send(tcp_connection& to) const
    {
        to.write({ reinterpret_cast<const char*>(d_bytes.data()), d_bytes.size() });
    }

    void execute(tcp_connection& at, tcp_connection::duration patience) const
    {
        send(at);
        std::array<char, v1_message_bytes> reply{};
        at.read(reply.data(), reply.size(), patience);
        if (std::string_view(reply.data(), 4) != "FNSD")
            refuse("the server answered ", quote({ reply.data(), 4 }));
    }

private:
    std::array<unsigned char, v1_message_bytes> d_bytes{};
};

} // namespace

void tuning::update(const tuning& newer)
{
    if (!std::isnan(newer.frequency_hz))
        frequency_hz = newer.frequency_hz;
    if (!std::isnan(newer.gain_db))
        gain_db = newer.gain_db;
}

control::control(const std::string& host, int port, int protocol, const std::atomic<bool>& stopping)
    : d_connection(host, port, stopping), d_protocol(protocol)
{
}

void control::tune(const tuning& wanted, int channels, tcp_connection::duration patience)
{
    if (d_protocol == 1)
        return tune_v1(wanted, channels, patience);
    if (!std::isnan(wanted.frequency_hz))
        execute_v2(output_json{ { "command", "set_frequency" },
                                { "frequency", std::llround(wanted.frequency_hz) } }
                       .dump(),
                   patience);
    if (!std::isnan(wanted.gain_db))
        execute_v2(output_json{ { "command", "set_gain" },
                                { "gain", nearest_gain_step(wanted.gain_db) / 10.0 } }
                       .dump(),
                   patience);
}

void control::tune_v1(const tuning& wanted, int channels, tcp_connection::duration patience)
{
    v1_command("INIT").execute(d_connection, patience);
    if (!std::isnan(wanted.frequency_hz)) {
        v1_command command("FREQ");
        boost::endian::store_little_u64(command.arguments(), std::llround(wanted.frequency_hz));
        command.execute(d_connection, patience);
    }
    if (!std::isnan(wanted.gain_db)) {
        v1_command command("GAIN");
        for (int c = 0; c < std::min<int>(channels, v1_message_bytes / 4 - 1); ++c)
            boost::endian::store_little_u32(command.arguments() + 4L * c,
                                            nearest_gain_step(wanted.gain_db));
        command.execute(d_connection, patience);
    }
    v1_command("EXIT").send(d_connection);
}

void control::execute_v2(const std::string& command, tcp_connection::duration patience)
{
    d_connection.write(command + '\n');
    const auto deadline = std::chrono::steady_clock::now() + patience;
    while (!read_reply(patience))
        if (std::chrono::steady_clock::now() > deadline)
            refuse("the server did not answer");
}

void control::listen(tcp_connection::duration patience)
{
    if (d_connection.speaks_within(patience))
        read_reply(std::chrono::seconds(5));
}

//! False for a broadcast: only replies have a status.
bool control::read_reply(tcp_connection::duration patience)
{
    const input_json line = parse_json(d_connection.read_line(longest_v2_line, patience));
    if (const auto* settings = find_member(line, "settings", input_json::value_t::object)) {
        if (const auto rate = find_number(*settings, "sample_rate"); rate > 0)
            d_heard.sample_rate = *rate;
        d_heard.frequency_hz = find_number(*settings, "center_freq").value_or(unknown);
    }
    const auto status = find_text(line, "status");
    if (status == "error")
        refuse("the server answered ", quote(find_text(line, "message").value_or("error")));
    return status.has_value();
}

} // namespace gr::subspace::heimdall
