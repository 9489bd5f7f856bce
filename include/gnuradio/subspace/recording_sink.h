// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/array/antenna_array.h>
#include <gnuradio/subspace/failure_record.h>
#include <gnuradio/subspace/field/station.h>
#include <gnuradio/sync_block.h>

#include <optional>

namespace gr::subspace {

//! Records its inputs as one interleaved cf32 SigMF recording.
//!
//! On input 0, `rx_time`, `rx_freq`, `rx_rate` and `gap` tags become captures, and other tags
//! become annotations that Recording Source plays back. The meta file is written with the first
//! samples and again at each stop, so a run that is killed leaves a recording that opens.
class recording_sink : virtual public gr::sync_block, virtual public failure_record
{
public:
    using sptr = std::shared_ptr<recording_sink>;

    //! `path` is the stem or either file. The rate and the frequency win over tags, unless the
    //! first tag agrees with them. An array in wavelengths is stored only if a frequency is known.
    static sptr make(int channels, const std::string& path,
                     const std::optional<antenna_array>& array = std::nullopt,
                     double sample_rate = unknown, double frequency_hz = unknown,
                     bool overwrite = false);

    //! Each capture then says where it was made. Call it before the flowgraph starts.
    virtual void set_station(const station& from) = 0;
};

} // namespace gr::subspace
