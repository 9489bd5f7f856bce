// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/hier_block2.h>
#include <gnuradio/subspace/failure_record.h>
#include <gnuradio/subspace/sensing/settings.h>

namespace gr::subspace {

//! Align, Frame Subspaces, Subspace Average and Order Fit, ready wired.
//!
//! It has Order Fit's outputs and message ports, any of which may be left open, and the message
//! inputs and setters of Align and Frame Subspaces.
class sensing : virtual public gr::hier_block2, virtual public failure_record
{
public:
    using sptr = std::shared_ptr<sensing>;

    static sptr make(int channels, const sensing_settings& settings = {});

    virtual void learn_noise(int windows) = 0;
    virtual void set_tolerance_db(double tolerance_db) = 0;
    virtual void set_false_alarm(double false_alarm) = 0;
    virtual void set_frequency(double frequency_hz) = 0;

    //! Tune's, as is the message port "tune", if the settings name a channel.
    virtual void set_tune(double tune_hz) = 0;
    virtual void set_bandwidth(double bandwidth_hz) = 0;
};

} // namespace gr::subspace
