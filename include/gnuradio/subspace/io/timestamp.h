// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstdint>
#include <string>

namespace gr::subspace {

//! A time as `rx_time` holds it: one double would lose the nanoseconds of a Unix time.
struct timestamp {
    std::uint64_t seconds = 0;
    double fraction = 0;

    //! Never before 0 or after the year 9999.
    timestamp after(double interval_s) const;
    double since(const timestamp& earlier) const;
    double in_seconds() const { return since({}); }

    static timestamp now();

    //! From RFC 3339, such as 2026-07-16T09:14:22.5Z. Sets `resolution_s` to the value of the last
    //! digit. Throws std::invalid_argument.
    static timestamp parse(const std::string& datetime, double* resolution_s = nullptr);

    //! RFC 3339 in UTC, to the nanosecond.
    std::string datetime() const;
};

} // namespace gr::subspace
