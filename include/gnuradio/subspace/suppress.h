// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>
#include <gnuradio/subspace/beamforming/suppress_samples.h>
#include <gnuradio/subspace/failure_record.h>

namespace gr::subspace {

//! `suppress_samples` on streams. Output sample i belongs to input sample i, and has its tags from
//! input 0.
class suppress : virtual public gr::block, virtual public failure_record
{
public:
    using sptr = std::shared_ptr<suppress>;

    static sptr make(int channels, int bins = usual_suppress_bins,
                     std::optional<int> reference = {});
};

} // namespace gr::subspace
