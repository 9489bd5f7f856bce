// SPDX-License-Identifier: GPL-3.0-or-later
#include "tcp_connection.h"

#include "io/files.h"
#include "io/numbers.h"

#include <utility> // Boost.Asio 1.74 needs it first

#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/write.hpp>

#include <optional>
#include <system_error>

namespace gr::subspace {

namespace asio = boost::asio;
using asio::ip::tcp;

network_address parse_address(std::string address, const std::string& scheme, int lowest_port)
{
    const std::string given = address;
    if (address.rfind(scheme + "://", 0) == 0)
        address.erase(0, scheme.size() + 3);
    if (!address.empty() && address.back() == '/')
        address.pop_back();
    network_address parsed;
    const std::size_t colon = address.rfind(':');
    if (colon != std::string::npos && (address.find(':') == colon || address[colon - 1] == ']')) {
        const double port = parse_number(address.substr(colon + 1)).value_or(-1);
        if (!(port >= lowest_port && port <= 65535) || port != std::floor(port))
            refuse("address is ", quote(given), ", but its port must be from 1 to 65535");
        parsed.port = static_cast<int>(port);
        address.erase(colon);
    }
    if (address.size() > 1 && address.front() == '[' && address.back() == ']')
        address = address.substr(1, address.size() - 2);
    if (address.find_first_of("/ @") != std::string::npos)
        refuse("address is ", quote(given), ", but must be ", scheme, "://HOST or ", scheme,
               "://HOST:PORT");
    if (!address.empty())
        parsed.host = address;
    return parsed;
}

struct tcp_connection::state {
    using error_code = boost::system::error_code;

    state(std::string peer_name, const std::atomic<bool>& stop_flag)
        : name(std::move(peer_name)), stopping(stop_flag)
    {
    }

    //! Runs the one pending operation, whose handler sets `outcome`. False if its time ran out.
    bool await(duration patience)
    {
        constexpr duration poll(20);
        const auto start = std::chrono::steady_clock::now();
        context.restart();
        while (!outcome && std::chrono::steady_clock::now() - start <
                               (stopping ? std::min(grace, patience) : patience))
            context.run_one_for(poll);
        const std::optional<error_code> result = std::exchange(outcome, std::nullopt);
        if (result && *result)
            fail(*result == asio::error::eof ? std::make_error_code(std::errc::connection_reset)
                                             : std::error_code(*result));
        return result.has_value();
    }

    //! After a failure the connection is only fit to be destroyed, which drops the operation.
    void complete(duration patience)
    {
        if (!await(patience))
            fail(std::make_error_code(std::errc::timed_out));
    }

    [[noreturn]] void fail(std::error_code code) const { throw std::system_error(code, name); }

    const std::string name;
    const std::atomic<bool>& stopping;
    asio::io_context context;
    tcp::socket socket{ context };
    std::optional<error_code> outcome;
    duration grace{};
    std::string unread_lines;
};

tcp_connection::tcp_connection(const std::string& host, int port, const std::atomic<bool>& stopping)
    : d_state(std::make_unique<state>(host + ":" + std::to_string(port), stopping))
{
    constexpr std::chrono::seconds patience(2);
    state& s = *d_state;
    tcp::resolver resolver(s.context);
    tcp::resolver::results_type endpoints;
    resolver.async_resolve(host, std::to_string(port), tcp::resolver::numeric_service,
                           [&](state::error_code error, tcp::resolver::results_type found) {
                               endpoints = std::move(found);
                               s.outcome = error;
                           });
    s.complete(patience);
    asio::async_connect(s.socket, endpoints,
                        [&](state::error_code error, const tcp::endpoint&) { s.outcome = error; });
    s.complete(patience);
    state::error_code ignored;
    s.socket.set_option(tcp::no_delay(true), ignored);
    // A host that has gone is noticed after 5 + 3 * 5 seconds of silence.
    s.socket.set_option(asio::socket_base::keep_alive(true), ignored);
    for (const auto& [option, value] :
         { std::pair(TCP_KEEPIDLE, 5), { TCP_KEEPINTVL, 5 }, { TCP_KEEPCNT, 3 } })
        ::setsockopt(s.socket.native_handle(), IPPROTO_TCP, option, &value, sizeof value);
}

tcp_connection::~tcp_connection() = default;

void tcp_connection::set_grace(duration grace) { d_state->grace = grace; }

void tcp_connection::write(std::string_view bytes)
{
    state& s = *d_state;
    asio::async_write(s.socket, asio::buffer(bytes.data(), bytes.size()),
                      [&](state::error_code error, std::size_t) { s.outcome = error; });
    s.complete(std::chrono::seconds(5));
}

void tcp_connection::read(void* to, std::size_t bytes, duration patience)
{
    state& s = *d_state;
    for (auto rest = asio::buffer(to, bytes); rest.size() > 0;) {
        s.socket.async_read_some(rest, [&](state::error_code error, std::size_t received) {
            rest += received;
            s.outcome = error;
        });
        s.complete(patience);
    }
}

std::string tcp_connection::read_line(std::size_t longest, duration patience)
{
    state& s = *d_state;
    std::size_t length = 0;
    asio::async_read_until(s.socket, asio::dynamic_buffer(s.unread_lines, longest), '\n',
                           [&](state::error_code error, std::size_t with_newline) {
                               length = with_newline;
                               s.outcome = error;
                           });
    s.complete(patience);
    std::string line = s.unread_lines.substr(0, length - 1);
    s.unread_lines.erase(0, length);
    return line;
}

bool tcp_connection::speaks_within(duration patience)
{
    state& s = *d_state;
    if (!s.unread_lines.empty())
        return true;
    s.socket.async_wait(tcp::socket::wait_read,
                        [&](state::error_code error) { s.outcome = error; });
    if (s.await(patience))
        return true;
    s.socket.cancel();
    s.context.run();
    s.outcome.reset();
    return false;
}

} // namespace gr::subspace
