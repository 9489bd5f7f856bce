// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "heimdall.h"
#include "tcp_connection.h"

#include <gnuradio/subspace/kraken_source.h>

#include <array>
#include <vector>

namespace gr::subspace::heimdall {

//! One connection for frames. Throws std::system_error when it is lost, and std::invalid_argument
//! when the server breaks the protocol.
//!
//! Version 1 dies, with its whole chain, if a client leaves while it has a frame to send. So a
//! frame that was asked for is read to its end, also after `stopping` is set.
class session
{
public:
    session(const kraken_settings& settings, const std::atomic<bool>& stopping);
    ~session();

    //! Skips what is left of the last frame. Marks frames as unusable that are so only by their
    //! place in the connection.
    frame_header read_header();
    void read_payload(std::vector<char>& payload);
    void skip_payload();

    //! These are valid after the first header.
    int protocol() const { return d_settings.protocol; }
    int control_port() const;
    bool frame_is_left_over() const;

private:
    using clock = std::chrono::steady_clock;

    void connect();
    void receive(void* to, std::size_t bytes);
    frame_header finish_v1_header(unsigned char* bytes);
    frame_header finish_v2_header(unsigned char* bytes);

    kraken_settings d_settings;
    const std::atomic<bool>& d_stopping;
    std::optional<tcp_connection> d_connection;
    std::uint64_t d_frames = 0;
    std::size_t d_unread_bytes = 0;
    bool d_in_step = false; //!< the server's position in the stream is known
    double d_longest_frame_s = 0;
    clock::time_point d_noise_ends;
    double d_noisy_samples = 0;
};

} // namespace gr::subspace::heimdall
