// SPDX-License-Identifier: GPL-3.0-or-later
#include "sensing_chain.h"

namespace gr::subspace {

sensing_chain::sensing_chain(gr::hier_block2& parent, int channels,
                             const sensing_settings& settings)
    : frames(frame_subspaces::make(channels, settings)),
      average(subspace_average::make(channels, settings)), fit(order_fit::make(channels))
{
    const gr::basic_block_sptr outside = parent.self();
    for (int port = 0; port < channels; ++port)
        parent.connect(outside, port, frames, port);
    parent.connect(frames, 0, average, 0);
    parent.connect(average, 0, fit, 0);

    parent.message_port_register_hier_in(pmt::intern("quiet"));
    parent.msg_connect(outside, "quiet", frames, "quiet");
    for (const char* port : { "decisions", "bursts" }) {
        parent.message_port_register_hier_out(pmt::intern(port));
        parent.msg_connect(fit, port, outside, port);
    }
}

std::string sensing_chain::failure() const
{
    for (const std::string& reason : { frames->failure(), average->failure(), fit->failure() })
        if (!reason.empty())
            return reason;
    return {};
}

} // namespace gr::subspace
