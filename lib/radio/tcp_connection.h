// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <string>
#include <string_view>

namespace gr::subspace {

struct network_address {
    std::string host = "localhost";
    int port = 0; //!< if none is given
};

//! From HOST, HOST:PORT or [IPV6]:PORT, with or without SCHEME:// before it. Throws
//! std::invalid_argument.
network_address parse_address(std::string address, const std::string& scheme, int lowest_port = 1);

//! A client socket whose calls block, but only until their time is up or `stopping` is set.
//! Either of those, like any other failure, throws std::system_error.
class tcp_connection
{
public:
    using duration = std::chrono::milliseconds;

    tcp_connection(const std::string& host, int port, const std::atomic<bool>& stopping);
    ~tcp_connection();

    //! From now on `stopping` ends a call only once it has waited this long.
    void set_grace(duration grace);

    void write(std::string_view bytes);

    //! `patience` is for each piece, not for the whole.
    void read(void* to, std::size_t bytes, duration patience);

    //! Without its newline. Not to be mixed with `read`.
    std::string read_line(std::size_t longest, duration patience);

    //! Whether the peer sends something, or closes, within that time.
    bool speaks_within(duration patience);

private:
    struct state;
    std::unique_ptr<state> d_state;
};

} // namespace gr::subspace
