// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/failure_record.h>
#include <gnuradio/subspace/simulation/scene.h>
#include <gnuradio/sync_block.h>

namespace gr::subspace {

//! Streams a simulated scene: an output per antenna, then optionally one per emitter with what
//! it sent. The first sample carries `rx_time`, `rx_rate` and `rx_freq` where they are known.
class scene_source : virtual public gr::sync_block, virtual public failure_record
{
public:
    using sptr = std::shared_ptr<scene_source>;

    //! Ends after `samples`, or never if that is 0. With `throttle` it keeps to `sample_rate`.
    static sptr make(const scene_settings& settings, std::uint64_t samples = 0,
                     double sample_rate = unknown, bool throttle = false);

    virtual void set_emitters(const std::vector<emitter>& emitters) = 0;
};

} // namespace gr::subspace
