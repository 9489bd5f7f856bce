// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/failure_record.h>
#include <gnuradio/subspace/io/recording.h>
#include <gnuradio/sync_block.h>

namespace gr::subspace {

//! Plays a recording, with an output for each channel.
//!
//! Every output gets `rx_rate`, `rx_freq` and `rx_time` where the recording gives them, `gap`
//! where samples are missing or it starts over, and the tags that Recording Sink stored.
class recording_source : virtual public gr::sync_block, virtual public failure_record
{
public:
    using sptr = std::shared_ptr<recording_source>;

    //! If `paced`, samples come no faster than the recording's rate, as from a radio.
    static sptr make(const recording& source, bool repeat = false, bool paced = false);

    //! Per channel, in this run.
    virtual std::uint64_t samples_read() const = 0;
};

} // namespace gr::subspace
