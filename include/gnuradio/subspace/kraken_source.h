// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/failure_record.h>
#include <gnuradio/subspace/types.h>
#include <gnuradio/sync_block.h>

#include <map>

namespace gr::subspace {

struct kraken_settings {
    std::string host = "localhost";
    int protocol = 0;     //!< of Heimdall: 1, 2, or 0 to tell it from the server's behaviour
    int port = 0;         //!< 0 for the protocol's own, 5000 or 8091
    int control_port = 0; //!< 0 for the one after the data port
    double sample_rate = unknown;  //!< wins over the server's
    double frequency_hz = unknown; //!< to tune to at the start
    double gain_db = unknown;

    //! From HOST, HOST:PORT or [IPV6]:PORT, with or without kraken:// before it.
    static kraken_settings at(std::string address);
};

//! Streams a KrakenSDR from its Heimdall server, with an output for each channel.
//!
//! Calibration frames, unsynchronised frames and those from before the connection or a retune are
//! dropped. Every output gets `rx_rate`, `rx_freq`, `rx_time`, `calibrated` and `overload` at the
//! start and when they change, and `gap`, with the reason, where samples are missing. A lost
//! connection is made again for as long as the flowgraph runs. Each change of state goes to the log
//! and, as a symbol, to the port "status". The port "command" takes a dictionary or a pair with
//! `freq` in Hz or `gain` in dB.
//!
//! If the first tuning fails, the block gives up. If a later one does, it reports the error and
//! goes on with the frequency that the radio has.
class kraken_source : virtual public gr::sync_block, virtual public failure_record
{
public:
    using sptr = std::shared_ptr<kraken_source>;

    //! With 0 channels it connects and tunes at once, waits for a usable frame to learn their
    //! number, and throws if it cannot.
    static sptr make(int channels, const kraken_settings& settings = {});

    virtual int channels() const = 0;
    virtual const kraken_settings& settings() const = 0;

    //! As the latest usable frame gave them.
    virtual double frequency_hz() const = 0;
    virtual double sample_rate() const = 0;

    //! Asks the server, as soon as it is connected. The gain goes to the tuners' nearest step.
    virtual void set_frequency(double frequency_hz) = 0;
    virtual void set_gain(double gain_db) = 0;

    //! Frames by the reason why they were not passed on.
    virtual std::map<std::string, std::uint64_t> dropped() const = 0;
    virtual std::uint64_t reconnects() const = 0;
};

} // namespace gr::subspace
