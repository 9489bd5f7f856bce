// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/failure_record.h>
#include <gnuradio/subspace/field/sighting.h>
#include <gnuradio/sync_block.h>

#include <optional>

namespace gr::subspace {

//! Gathers what is on the air, for a program to look at at its own pace. The display is built on
//! it. Connect Recovery's results to the input, or Survey's port "live" to the port of that name.
class air_monitor : virtual public gr::sync_block, virtual public failure_record
{
public:
    using sptr = std::shared_ptr<air_monitor>;

    static sptr make(int channels);

    //! All that arrived since the last call: each emitter's latest sighting, and the highest level
    //! at each frequency. From Recovery, a band's level is that of its strongest source.
    virtual std::optional<air_view> take_view() = 0;
};

} // namespace gr::subspace
