// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "typical_frames.h"

#include <gnuradio/subspace/items.h>

namespace gr::subspace {

struct channel_health {
    std::vector<channel_state> states;
    std::vector<int> live; //!< the channels to analyse

    int tally(channel_state state) const;

    //! Whether so many channels clip that they cannot be left out.
    bool overloaded() const;
};

//! A channel that was deaf or out of step `earlier` stays so until it hears what others hear.
//! Looking for clipping takes a pass over samples, and the rest only the covariance.
void check_channels(const measured_window& window, const typical_frames& typical,
                    const channel_health& earlier, bool for_clipping, channel_health& health);

//! Notes the delays that Align has undone.
void mark_slips(const std::vector<std::int32_t>& delays, std::vector<channel_status>& channels);

} // namespace gr::subspace
