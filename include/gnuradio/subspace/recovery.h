// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/hier_block2.h>
#include <gnuradio/subspace/array/antenna_array.h>
#include <gnuradio/subspace/failure_record.h>
#include <gnuradio/subspace/recovery/settings.h>
#include <gnuradio/subspace/sensing/settings.h>

namespace gr::subspace {

//! The sensing chain, Noise Subspace, CoNo-SBL and Beamform, ready wired.
//!
//! Output 0 carries `recovery_result` items and the others the waveforms; any may be left open.
//! It has the message ports and setters of its parts.
class recovery : virtual public gr::hier_block2, virtual public failure_record
{
public:
    using sptr = std::shared_ptr<recovery>;

    static sptr make(const antenna_array& array, const sensing_settings& sensing = {},
                     const recovery_settings& settings = {});

    virtual void learn_noise(int windows) = 0;
    virtual void set_tolerance_db(double tolerance_db) = 0;
    virtual void set_false_alarm(double false_alarm) = 0;
    virtual void set_frequency(double frequency_hz) = 0;

    //! Tune's, as is the message port "tune", if the settings name a channel.
    virtual void set_tune(double tune_hz) = 0;
    virtual void set_bandwidth(double bandwidth_hz) = 0;

    virtual void train(int windows) = 0;
    virtual void set_training(const training_data& training) = 0;

    virtual void set_region(const search_region& region) = 0;
    virtual search_region region() const = 0;
    virtual std::uint64_t skipped_windows() const = 0;
};

} // namespace gr::subspace
