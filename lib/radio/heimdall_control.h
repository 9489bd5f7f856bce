// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tcp_connection.h"

#include <gnuradio/subspace/types.h>

#include <optional>

namespace gr::subspace::heimdall {

//! A value that is `unknown` is left as it is.
struct tuning {
    double frequency_hz = unknown;
    double gain_db = unknown;

    bool empty() const { return std::isnan(frequency_hz) && std::isnan(gain_db); }
    void update(const tuning& newer);
};

//! What version 2 broadcasts, twice a second.
struct broadcast {
    double sample_rate = unknown;
    double frequency_hz = unknown; //!< exact, unlike the frames'
};

//! One connection to a control port. Throws std::system_error when it is lost or an answer does
//! not come in time, and std::invalid_argument when the server refuses.
class control
{
public:
    control(const std::string& host, int port, int protocol, const std::atomic<bool>& stopping);

    //! Version 1 takes one connection at a time, so this also takes leave of it.
    void tune(const tuning& wanted, int channels, tcp_connection::duration patience);

    //! Reads a broadcast, if one comes in that time.
    void listen(tcp_connection::duration patience);
    const broadcast& heard() const { return d_heard; }

private:
    void tune_v1(const tuning& wanted, int channels, tcp_connection::duration patience);
    void execute_v2(const std::string& command, tcp_connection::duration patience);
    bool read_reply(tcp_connection::duration patience);

    tcp_connection d_connection;
    int d_protocol;
    broadcast d_heard;
};

} // namespace gr::subspace::heimdall
