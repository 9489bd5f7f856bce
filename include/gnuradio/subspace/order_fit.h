// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>
#include <gnuradio/subspace/failure_record.h>

namespace gr::subspace {

//! `mean_projector` items in, `decision` items out: an `order_fitter` for each band.
//!
//! The optional outputs 1 to 3 are the count, the statistic and its threshold as floats, to plot.
//! Decisions also leave on the message port `decisions`. Where a band turns occupied or free, all
//! outputs get a `burst_start` or `burst_stop` tag, and the port `bursts` gets the same dictionary:
//! `event`, `band`, `sample` (of the input, to the frame), and `time_s` if it is known.
class order_fit : virtual public gr::block, virtual public failure_record
{
public:
    using sptr = std::shared_ptr<order_fit>;

    static sptr make(int channels);
};

} // namespace gr::subspace
