// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>
#include <gnuradio/subspace/failure_record.h>

namespace gr::subspace {

//! Antenna streams on the first inputs and `recovery_result` items on the last; waveforms out.
//!
//! Each window's weights act on that window's samples, and vary within it or with frequency where
//! fading or echoes call for it. With sub-bands, a port holds its source's bands alone. Output
//! sample i belongs to input sample i. A source comes out on its `port`, at its mean level at one
//! antenna, and ports without one carry zeros. Skipped windows and the stream's tail keep the last
//! weights. A `source` tag holds the id of a port's new source, or 0 when it falls idle; the tags
//! of input 0 pass through.
class beamform : virtual public gr::block, virtual public failure_record
{
public:
    using sptr = std::shared_ptr<beamform>;

    static sptr make(int channels, int waveforms = 1);
};

} // namespace gr::subspace
