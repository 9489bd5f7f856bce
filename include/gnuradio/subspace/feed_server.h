// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/failure_record.h>
#include <gnuradio/subspace/field/station.h>
#include <gnuradio/sync_block.h>

namespace gr::subspace {

//! Serves /DOA_value.html and /doa.xml, as KrakenSDR's Android app and DF-Aggregator poll them.
//!
//! Connect Recovery's results to the input, or Survey's port "live" to the port of that name. An
//! emitter is listed until two seconds after it was last heard. Clients are answered on other
//! threads, so none can hold up the flowgraph.
class feed_server : virtual public gr::sync_block, virtual public failure_record
{
public:
    using sptr = std::shared_ptr<feed_server>;

    //! `address` is [HOST:]PORT, on loopback if there is no host; port 0 takes any that is free.
    //! Listens from now on, or throws. `array_type` is UCA, ULA or Custom.
    static sptr make(int channels, const std::string& address = "8081",
                     const station& from = station(), const std::string& array_type = "UCA");

    virtual std::string host() const = 0;
    virtual int port() const = 0;
};

} // namespace gr::subspace
