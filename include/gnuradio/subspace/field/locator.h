// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/types.h>

#include <map>
#include <string>
#include <vector>

namespace gr::subspace {

struct geographic_point {
    double latitude_deg = unknown;
    double longitude_deg = unknown;
};

//! One station's word on where a signal came from.
struct map_bearing {
    int station = 0; //!< any number that tells it from the others
    geographic_point from;
    double bearing_deg = 0; //!< clockwise from true north
    double error_deg = 1;
    std::vector<double> other_bearings_deg; //!< that the array cannot tell from it
    double time_s = unknown;
    double duration_s = 0;
    double frequency_hz = unknown;
    double bandwidth_hz = 0;
};

//! Bearings from one place that agree, as a line to draw.
struct map_line {
    std::string station;
    geographic_point from;
    geographic_point to;
};

//! A place on the map, or the reason why a frequency's bearings give none.
struct map_fix {
    double frequency_hz = unknown;
    std::string reason; //!< empty for a fix
    geographic_point position;
    double error_m = unknown; //!< root mean square

    //! The ellipse that holds the emitter with a probability of 95 %: its half axes, and the true
    //! bearing of the longer.
    double major_m = unknown;
    double minor_m = unknown;
    double orientation_deg = unknown;
    std::vector<geographic_point> outline; //!< anticlockwise, and closed

    std::size_t bearings = 0;
    double first_time_s = unknown;
    double last_time_s = unknown;
    std::vector<map_line> lines;
    std::vector<geographic_point> mirrors; //!< that the arrays' ambiguities fit as well
};

struct locator_settings {
    double heading_error_deg = 0.25; //!< the least by which each station's heading may be wrong
    bool any_time = false;           //!< cross bearings that stations took at different times
};

//! Gathers bearings, and crosses them. docs/field.md gives the model.
class locator
{
public:
    explicit locator(const locator_settings& settings = {});

    //! Results that have a station: JSON Lines or CSV, or the CSV of KrakenSDR's app.
    void add_file(const std::string& path);
    void add_json(std::string_view result);
    void add(const std::string& station, map_bearing bearing);

    std::size_t bearings() const { return d_bearings.size(); }
    //! What could not be used, by the reason.
    const std::map<std::string, std::size_t>& left_out() const { return d_left_out; }

    //! By rising frequency.
    std::vector<map_fix> fixes() const;

private:
    friend class bearing_reader;

    locator_settings d_settings;
    std::map<std::string, int> d_stations;
    std::vector<map_bearing> d_bearings;
    std::map<std::string, std::size_t> d_left_out;
};

} // namespace gr::subspace
