// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>
#include <gnuradio/block_detail.h>

#include <algorithm>

namespace gr::subspace {

//! Each call wakes the blocks on either side, so roomy output buffers save much of their time.
inline void deepen_outputs(gr::block& block, int ports, std::size_t items,
                           std::size_t most_bytes = 1 << 21)
{
    for (int port = 0; port < ports; ++port) { // the call for all ports logs to standard output
        const std::size_t fitting = most_bytes / block.output_signature()->sizeof_stream_item(port);
        block.set_min_output_buffer(
            port, static_cast<long>(std::max<std::size_t>(std::min(items, fitting), 8)));
    }
}

//! For `stop`. GNU Radio notes each buffer's size as a maximum, and would then ignore the minimum.
inline void keep_outputs_deep(gr::block& block)
{
    for (int port = 0; block.detail() && port < block.detail()->noutputs(); ++port)
        if (block.min_output_buffer(port) > 0)
            block.set_max_output_buffer(port, -1);
}

} // namespace gr::subspace
