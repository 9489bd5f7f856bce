// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tag_values.h"

#include <gnuradio/subspace/io/recording.h>

namespace gr::subspace {

//! Calls `add(key, value)` with the tags that announce a capture.
template <class Add>
void for_each_capture_tag(const capture& change, Add add)
{
    if (!change.gap.empty())
        add(tags::gap, pmt::intern(change.gap));
    if (!std::isnan(change.sample_rate))
        add(tags::rx_rate, pmt::from_double(change.sample_rate));
    if (!std::isnan(change.frequency_hz))
        add(tags::rx_freq, pmt::from_double(change.frequency_hz));
    if (change.time)
        add(tags::rx_time, rx_time_value(*change.time));
}

} // namespace gr::subspace
