// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/field/sighting.h>
#include <gnuradio/subspace/field/station.h>

#include <deque>

//! \file
//! Bearings as KrakenSDR's own program gives them to its app and to DF-Aggregator.

namespace gr::subspace {

struct kraken_report {
    sighting seen;
    place where;
    double frequency_hz = 0;
    double end_s = 0; //!< Unix time
    double duration_s = 0;
    bool usable = false; //!< trusted, and from a station that is not lost
};

//! One for each sighting that has a bearing.
std::vector<kraken_report> kraken_reports(const air_view& view, const station& from);

//! Throws std::invalid_argument unless it can stand in the CSV.
const std::string& checked_array_type(const std::string& array_type);

//! 377 fields and a newline.
std::string kraken_line(const kraken_report& report, const std::string& id,
                        const std::string& array_type);
std::string kraken_xml(const kraken_report& report, const std::string& id);

//! One that flickers may come back under a new id.
bool same_emitter(const sighting& a, const sighting& b);

//! Lets each emitter into a log once a second of the stream's time, as the app does.
class kraken_pace
{
public:
    bool admits(const air_view& view, const sighting& seen);

private:
    std::deque<std::pair<double, sighting>> d_recent; //!< with the stream's clock
};

} // namespace gr::subspace
