// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "measured_window.h"

#include <gnuradio/subspace/items.h>

namespace gr::subspace {

struct channel_health {
    std::vector<channel_state> states;
    std::vector<int> live; //!< the channels to analyse: not the dead, nor a clipping minority
};

channel_health check_channels(const measured_window& window);

//! Notes the delays that Align has undone.
void mark_slips(const std::vector<std::int32_t>& delays, std::vector<channel_status>& channels);

} // namespace gr::subspace
