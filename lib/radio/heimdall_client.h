// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "heimdall_session.h"
#include "heimdall_tuner.h"

#include <deque>
#include <functional>

namespace gr::subspace::heimdall {

struct received_frame {
    frame_header header;
    capture change;
    std::vector<stored_tag> news;
    std::vector<char> payload; //!< may be longer than the header says
};

//! Receives frames on a thread of its own, so that the next arrives while one is being used.
//! When the queue is full it stops reading, and the server drops frames, which shows as a gap.
class client
{
public:
    //! `report` is called on the receiving thread at each change of state.
    client(kraken_settings settings, std::function<void(const std::string&)> report);
    ~client();

    //! Starts, and waits for a usable frame to tell the number of channels. Throws if none comes.
    int discover_channels();

    void start(int channels);
    void stop();

    //! Swaps `frame` for the next one, if that comes in time. Throws if the client has given up.
    bool take(received_frame& frame, std::chrono::milliseconds patience);

    void tune(const tuning& wanted) { d_tuner.ask(wanted); }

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
    void judge(frame_header& header);
    void count_frame(const frame_header& header);
    void enqueue(received_frame frame);
    void interrupt(const std::string& reason);
    void lose_connection(const std::string& reason);
    void set_state(const std::string& state);
    bool wait_for_frame(std::unique_lock<std::mutex>& lock, std::chrono::milliseconds patience);

    kraken_settings d_settings;
    const std::function<void(const std::string&)> d_report;
    std::atomic<bool> d_stopping = false;
    std::mutex d_start_stop;
    std::thread d_thread;
    tuner d_tuner;
    frame_sequence d_sequence; //!< the taker's own

    // The receiving thread's own.
    std::optional<session> d_session;
    bool d_tuner_runs = false;
    std::optional<std::uint32_t> d_last_index;
    std::string d_gap;
    int d_channels = 0; //!< 0 while they are being discovered
    bool d_streamed = false;

    mutable std::mutex d_mutex;
    std::condition_variable d_changed;
    std::deque<received_frame> d_queue;
    std::vector<std::vector<char>> d_spare_payloads;
    std::size_t d_queued_bytes = 0;
    std::string d_state;
    std::optional<std::chrono::steady_clock::time_point> d_last_header;
    std::exception_ptr d_fatal;
    statistics d_statistics;
};

} // namespace gr::subspace::heimdall
