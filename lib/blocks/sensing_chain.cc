// SPDX-License-Identifier: GPL-3.0-or-later
#include "sensing_chain.h"

namespace gr::subspace {

namespace {

//! A message connection keeps both its ends, so with `self()` the block could never be freed.
gr::basic_block_sptr unowned(gr::hier_block2& parent)
{
    return { gr::basic_block_sptr(), &parent };
}

} // namespace

void pass_messages_in(gr::hier_block2& parent, const char* port, const gr::basic_block_sptr& to)
{
    parent.message_port_register_hier_in(pmt::intern(port));
    parent.msg_connect(unowned(parent), port, to, port);
}

void pass_messages_out(gr::hier_block2& parent, const char* port, const gr::basic_block_sptr& from)
{
    parent.message_port_register_hier_out(pmt::intern(port));
    parent.msg_connect(from, port, unowned(parent), port);
}

sensing_chain::sensing_chain(gr::hier_block2& parent, int channels,
                             const sensing_settings& settings, bool needs_aligned)
    : aligned(needs_aligned ? align::make(channels, settings.calibration, settings.realign)
                            : nullptr),
      frames(needs_aligned ? frame_subspaces::make(channels, settings)
                           : frame_subspaces::make_with_align(channels, settings)),
      average(subspace_average::make(channels, settings)), fit(order_fit::make(channels))
{
    const gr::basic_block_sptr outside = parent.self();
    const gr::basic_block_sptr first = aligned ? gr::basic_block_sptr(aligned) : frames;
    for (int port = 0; port < channels; ++port) {
        parent.connect(outside, port, first, port);
        if (aligned)
            parent.connect(aligned, port, frames, port);
    }
    parent.connect(frames, 0, average, 0);
    parent.connect(average, 0, fit, 0);

    pass_messages_in(parent, "quiet", frames);
    pass_messages_in(parent, "calibrate", first);
    pass_messages_out(parent, "calibration", first);
    pass_messages_out(parent, "decisions", fit);
    pass_messages_out(parent, "bursts", fit);
}

void sensing_chain::set_frequency(double frequency_hz)
{
    frames->set_frequency(frequency_hz);
    if (aligned)
        aligned->set_frequency(frequency_hz);
}

std::string sensing_chain::failure() const
{
    for (const std::string& reason : { frames->failure(), average->failure(), fit->failure() })
        if (!reason.empty())
            return reason;
    return {};
}

} // namespace gr::subspace
