// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "common/setting_or_tag.h"

#include <gnuradio/subspace/io/timestamp.h>
#include <gnuradio/subspace/tags.h>
#include <gnuradio/tags.h>

#include <algorithm>
#include <cmath>
#include <optional>

namespace gr::subspace {

inline std::optional<double> real_number(const pmt::pmt_t& value)
{
    if (pmt::is_uint64(value))
        return static_cast<double>(pmt::to_uint64(value));
    if ((pmt::is_real(value) || pmt::is_integer(value)) && std::isfinite(pmt::to_double(value)))
        return pmt::to_double(value);
    return std::nullopt;
}

//! The number under a key in a dictionary, or in a pair of that key and a value.
inline std::optional<double> number_named(pmt::pmt_t message, const char* key)
{
    for (const pmt::pmt_t name = pmt::intern(key); pmt::is_pair(message);
         message = pmt::cdr(message)) {
        const pmt::pmt_t entry = pmt::is_pair(pmt::car(message)) ? pmt::car(message) : message;
        if (pmt::car(entry) == name)
            return real_number(pmt::cdr(entry));
    }
    return std::nullopt;
}

//! By offset. A time stamp comes last, so that it is judged at the rate that comes with it.
inline void sort_tags(std::vector<gr::tag_t>& found)
{
    std::stable_sort(found.begin(), found.end(), [](const gr::tag_t& a, const gr::tag_t& b) {
        return std::pair(a.offset, a.key == tags::rx_time) <
               std::pair(b.offset, b.key == tags::rx_time);
    });
}

inline pmt::pmt_t rx_time_value(const timestamp& time)
{
    return pmt::make_tuple(pmt::from_uint64(time.seconds), pmt::from_double(time.fraction));
}

inline std::optional<timestamp> parse_rx_time(const pmt::pmt_t& value)
{
    if (!pmt::is_tuple(value) || pmt::length(value) != 2)
        return std::nullopt;
    const auto seconds = real_number(pmt::tuple_ref(value, 0));
    const auto fraction = real_number(pmt::tuple_ref(value, 1));
    if (!seconds || !fraction)
        return std::nullopt;
    return timestamp().after(*seconds).after(*fraction);
}

} // namespace gr::subspace
