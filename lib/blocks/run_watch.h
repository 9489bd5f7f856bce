// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>
#include <gnuradio/block_detail.h>

namespace gr::subspace {

//! Tells a new run from an unlock. Both call `start` and set the item counters to 0, but after an
//! unlock the streams go on where they were.
class run_watch
{
public:
    //! For the block's `start`.
    bool is_new_run(const gr::block& block)
    {
        return std::exchange(d_detail, block.detail()).lock() != block.detail();
    }

private:
    std::weak_ptr<gr::block_detail> d_detail;
};

} // namespace gr::subspace
