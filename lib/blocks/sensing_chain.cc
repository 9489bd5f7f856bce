// SPDX-License-Identifier: GPL-3.0-or-later
#include "sensing_chain.h"

#include "averaged_frames.h"
#include "common/require.h"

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
                             const sensing_settings& settings, bool needs_aligned, bool live)
    : fit(order_fit::make(channels))
{
    // Slips and a calibration's delays are undone at the radio's own rate.
    const bool tunes = settings.channel.wanted();
    if (needs_aligned || tunes) {
        aligned = align::make(channels, settings.calibration, settings.realign);
        aligned->set_station(settings.array, settings.sample_rate, settings.frequency_hz);
    }
    if (tunes) {
        tuned = tune::make(channels, settings.channel, settings.sample_rate, settings.frequency_hz,
                           settings.remove_dc, settings.assumed_frequency_hz);
        pass_messages_in(parent, "tune", tuned);
    }
    // A live solver would take a large delivery for a backlog, and Beamform would hold more.
    frames = make_averaged_frames(channels, tunes ? settings.behind_tuning() : settings, !aligned,
                                  !needs_aligned && !live);

    const gr::basic_block_sptr first = aligned ? gr::basic_block_sptr(aligned) : frames;
    for (int port = 0; port < channels; ++port) {
        parent.connect(parent.self(), port, first, port);
        if (tuned)
            parent.connect(aligned, port, tuned, port);
        if (aligned)
            parent.connect(samples(), port, frames, port);
    }
    parent.connect(frames, 0, fit, 0);

    pass_messages_in(parent, "quiet", frames);
    pass_messages_in(parent, "calibrate", first);
    pass_messages_out(parent, "calibration", first);
    pass_messages_out(parent, "decisions", fit);
    pass_messages_out(parent, "bursts", fit);
}

void sensing_chain::set_frequency(double frequency_hz)
{
    if (tuned)
        tuned->set_frequency(frequency_hz);
    else
        frames->set_frequency(frequency_hz);
    if (aligned)
        aligned->set_frequency(frequency_hz);
}

tune& sensing_chain::tuning_block() const
{
    if (!tuned)
        refuse("the block was made without tune or bandwidth, so it analyses the whole band");
    return *tuned;
}

std::string sensing_chain::failure() const
{
    for (const std::string& reason :
         { tuned ? tuned->failure() : "", frames->failure(), fit->failure() })
        if (!reason.empty())
            return reason;
    return {};
}

} // namespace gr::subspace
