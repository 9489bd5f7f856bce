// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/sync_block.h>

namespace gr::subspace {

//! Ends streams of any item sizes in one thread. A hierarchical block gives it every output of an
//! inner block, so that users may leave any of them open.
class discard : public gr::sync_block
{
public:
    explicit discard(const gr::io_signature::sptr& streams)
        : gr::sync_block(
              "discard",
              gr::io_signature::makev(1, streams->max_streams(), streams->sizeof_stream_items()),
              gr::io_signature::make(0, 0, 0))
    {
    }

    int work(int count, gr_vector_const_void_star& /*in*/, gr_vector_void_star& /*out*/) override
    {
        return count;
    }
};

} // namespace gr::subspace
