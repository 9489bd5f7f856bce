// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "heimdall.h"
#include "tcp_connection.h"

#include <gnuradio/subspace/kraken_source.h>

#include <array>
#include <vector>

namespace gr::subspace::heimdall {

//! One connection to a server. Throws std::system_error when it is lost, and
//! std::invalid_argument when the server breaks the protocol.
class session
{
public:
    session(const kraken_settings& settings, const std::atomic<bool>& stopping);

    //! The payload must be read before the next header.
    frame_header read_header(tcp_connection::duration patience);
    void read_payload(const frame_header& header, std::vector<char>& payload);
    void skip_payload(const frame_header& header);

    //! Valid after the first header.
    int protocol() const { return d_settings.protocol; }

    //! Uses the control port. A value that is `unknown` is left as it is.
    void tune(double frequency_hz, double gain_db, int channels) const;

private:
    void connect();

    kraken_settings d_settings;
    const std::atomic<bool>& d_stopping;
    std::optional<tcp_connection> d_connection;
    bool d_first = true;
};

} // namespace gr::subspace::heimdall
