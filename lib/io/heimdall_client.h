// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "heimdall_session.h"

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace gr::subspace::heimdall {

struct received_frame {
    frame_header header;
    capture change;
    std::vector<char> payload; //!< may be longer than the header says
};

//! Receives frames on a thread of its own, so that the next arrives while one is being used.
//! When the queue is full it stops reading, and the server drops frames, which shows as a gap.
class client
{
public:
    //! `report` is called on the receiving thread at each change of state.
    client(kraken_settings settings, std::function<void(const std::string&)> report);
    ~client() { stop(); }

    //! Connects and waits for a frame to tell the number of channels. Throws if it cannot.
    int discover_channels();

    void start(int channels);
    void stop();

    //! Swaps `frame` for the next one, if that comes in time. Throws if the client has given up.
    bool take(received_frame& frame, std::chrono::milliseconds patience);

    //! A value that is `unknown` is left as it is.
    void tune(double frequency_hz, double gain_db);

    struct statistics {
        std::map<std::string, std::uint64_t> dropped;
        std::uint64_t reconnects = 0;
        double frequency_hz = unknown;
        double sample_rate = unknown;
    };
    statistics current_statistics() const;

private:
    void run();
    void receive_frame();
    void count_frame(const frame_header& header);
    void enqueue(received_frame frame);
    void send_tuning();
    void lose_connection(const std::string& reason);
    void set_state(const std::string& state);

    kraken_settings d_settings;
    const std::function<void(const std::string&)> d_report;
    std::atomic<bool> d_stopping = false;
    std::thread d_thread;

    // The receiving thread's own.
    std::optional<session> d_session;
    std::optional<frame_header> d_unread; //!< a header whose payload has yet to be read
    std::optional<std::uint32_t> d_last_index;
    frame_sequence d_sequence;
    std::string d_state;
    int d_channels = 0;
    bool d_heard = false; //!< a valid header has come, so this is a Heimdall server

    mutable std::mutex d_mutex;
    std::condition_variable d_changed;
    std::deque<received_frame> d_queue;
    std::vector<std::vector<char>> d_spare_payloads;
    std::size_t d_queued_bytes = 0;
    std::string d_fatal;
    double d_wanted_frequency_hz = unknown;
    double d_wanted_gain_db = unknown;
    statistics d_statistics;
};

} // namespace gr::subspace::heimdall
