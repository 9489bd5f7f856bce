// SPDX-License-Identifier: GPL-3.0-or-later
#include "heimdall_session.h"

#include "common/require.h"

#include <algorithm>
#include <system_error>

namespace gr::subspace::heimdall {

namespace {

using namespace std::chrono_literals;

constexpr int v1_port = 5000, v2_port = 8091;

//! Version 1 keeps this many from when its last client left, and sends them first.
constexpr std::uint64_t left_over_frames = 2;

//! Version 2 stamps its flags at sending, so noise is still on its way. Its own app waits as long.
constexpr std::chrono::milliseconds noise_trail(750);

//! How long a frame that was asked for may be in coming, once we want to leave.
tcp_connection::duration parting_grace(double frame_s)
{
    return 2s + tcp_connection::duration(std::lround(3e3 * frame_s));
}

} // namespace

session::session(const kraken_settings& settings, const std::atomic<bool>& stopping)
    : d_settings(settings), d_stopping(stopping)
{
    connect();
}

session::~session()
{
    if (d_settings.protocol != 1 || !d_in_step)
        return;
    try {
        skip_payload();
        d_connection->write("q");
    } catch (const std::system_error&) { // NOLINT(bugprone-empty-catch): it has gone already
    }
}

void session::connect()
{
    const bool either = d_settings.port == 0 && d_settings.protocol == 0;
    if (d_settings.port == 0)
        d_settings.port = d_settings.protocol == 2 ? v2_port : v1_port;
    try {
        d_connection.emplace(d_settings.host, d_settings.port, d_stopping);
    } catch (const std::system_error& error) {
        if (!either || error.code() != std::errc::connection_refused)
            throw;
        try {
            d_connection.emplace(d_settings.host, v2_port, d_stopping);
        } catch (const std::system_error& second) {
            throw std::system_error(second.code(),
                                    text(d_settings.host, ", ports ", v1_port, " and ", v2_port));
        }
        d_settings.port = v2_port;
    }
}

int session::control_port() const
{
    return d_settings.control_port ? d_settings.control_port : d_settings.port + 1;
}

bool session::frame_is_left_over() const
{
    return d_settings.protocol == 1 && d_frames <= left_over_frames;
}

// To hang up on a slow version 1 would kill it. TCP itself finds out that a host has gone.
void session::receive(void* to, std::size_t bytes)
{
    d_in_step = false;
    d_connection->read(to, bytes, d_settings.protocol == 2 ? 30s : 1h);
}

frame_header session::read_header()
{
    skip_payload();
    // Version 2 sends unasked. Version 1 waits for a request for each frame.
    if (d_settings.protocol == 1 ||
        (d_settings.protocol == 0 && !d_connection->speaks_within(250ms))) {
        if (d_stopping)
            throw std::system_error(std::make_error_code(std::errc::operation_canceled));
        d_connection->set_grace(parting_grace(d_longest_frame_s > 0 ? d_longest_frame_s : 1));
        d_connection->write(d_frames == 0 ? "streaming" : "IQDownload");
    }
    ++d_frames;
    std::array<unsigned char, v1_header_bytes> bytes{};
    receive(bytes.data(), v2_fixed_header_bytes);
    if (d_settings.protocol == 0)
        d_settings.protocol = starts_v1_frame(bytes.data()) ? 1 : 2;
    frame_header header =
        d_settings.protocol == 1 ? finish_v1_header(bytes.data()) : finish_v2_header(bytes.data());
    d_unread_bytes = header.payload_bytes();
    d_in_step = true;
    return header;
}

frame_header session::finish_v1_header(unsigned char* bytes)
{
    if (starts_v1_frame(bytes))
        receive(bytes + v2_fixed_header_bytes, v1_header_bytes - v2_fixed_header_bytes);
    frame_header header = parse_v1_header(bytes);
    d_longest_frame_s = std::fmax(d_longest_frame_s, header.duration_s());
    if (!header.unusable && frame_is_left_over())
        header.unusable = "left from the last client";
    return header;
}

frame_header session::finish_v2_header(unsigned char* bytes)
{
    d_connection->set_grace({});
    frame_header header = parse_v2_header(bytes);
    receive(bytes, v2_tuning_bytes(header));
    parse_v2_tuning(bytes, header);
    header.end_time = timestamp::now();
    if (header.calibrating) {
        d_noise_ends = clock::now() + noise_trail;
        d_noisy_samples = v2_usual_rate * std::chrono::duration<double>(noise_trail).count();
    } else if (d_noisy_samples > 0 && clock::now() < d_noise_ends) {
        d_noisy_samples -= header.samples;
        if (!header.unusable)
            header.unusable = "calibration noise may trail";
    }
    return header;
}

void session::read_payload(std::vector<char>& payload)
{
    // Grown as the bytes come, so that a length alone takes no memory.
    constexpr std::size_t piece = 4 << 20;
    payload.reserve(d_unread_bytes);
    for (std::size_t done = 0; d_unread_bytes > 0; done += piece) {
        const std::size_t length = std::min(piece, d_unread_bytes);
        payload.resize(std::max(payload.size(), done + length));
        receive(payload.data() + done, length);
        d_unread_bytes -= length;
        d_in_step = true;
    }
}

void session::skip_payload()
{
    std::array<char, 65536> ignored; // NOLINT(cppcoreguidelines-pro-type-member-init)
    while (d_unread_bytes > 0) {
        const std::size_t length = std::min(ignored.size(), d_unread_bytes);
        receive(ignored.data(), length);
        d_unread_bytes -= length;
        d_in_step = true;
    }
}

} // namespace gr::subspace::heimdall
