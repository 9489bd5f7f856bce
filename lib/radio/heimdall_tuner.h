// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "heimdall.h"
#include "heimdall_control.h"

#include <condition_variable>
#include <mutex>
#include <thread>

namespace gr::subspace::heimdall {

//! Talks to the control port on a thread of its own, so that frames keep coming, and judges by
//! them whether a tuning has taken effect.
class tuner
{
public:
    struct server {
        std::string host;
        int port = 0;
        int protocol = 0;
    };

    ~tuner() { stop(); }

    //! From any thread, at any time.
    void ask(const tuning& wanted);

    //! On each new connection for frames. The server may have restarted, so it is asked again.
    void start(const server& address);
    void stop();

    //! Sees each fresh frame. Marks it unusable if it predates the tuning.
    void judge(frame_header& frame);

    //! Version 2 rounds a frame's frequency to single precision.
    void make_exact(frame_header& frame) const;

    //! Why a tuning has failed since the last call, or an empty string.
    std::string take_error();

    //! Nothing until version 2 has had its time to say; `unknown` if it did not.
    std::optional<double> broadcast_rate() const;

private:
    using clock = std::chrono::steady_clock;

    void run(const server& address);
    void send(const server& address, std::optional<control>& link, const tuning& wanted);
    void listen(const server& address, std::optional<control>& link);
    void give_up(const tuning& wanted, const std::string& reason);
    bool shows(const frame_header& frame, double frequency_hz) const;
    tcp_connection::duration patience() const;

    std::thread d_thread;
    std::atomic<bool> d_stopping = false;

    mutable std::mutex d_mutex;
    std::condition_variable d_changed;
    int d_protocol = 0;
    tuning d_asked; //!< all that is to hold
    tuning d_unsent;
    bool d_sending = false;
    bool d_retuning = false; //!< frames may yet change their frequency
    bool d_has_passed_frames = false;
    double d_awaited_hz = unknown;      //!< no frame has shown it yet
    clock::time_point d_answered;       //!< the latest tuning
    std::optional<frame_header> d_seen; //!< the latest frame that had channels
    double d_frame_s = 0;
    std::string d_error;
    broadcast d_heard;
    clock::time_point d_broadcast_due = clock::time_point::max();
};

} // namespace gr::subspace::heimdall
