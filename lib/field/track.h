// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/field/station.h>

#include <deque>
#include <string_view>

namespace gr::subspace {

//! What a GPS receiver said at one time. With no latitude, it said that it had no fix.
struct track_point {
    double time_s = 0;
    double latitude_deg = unknown;
    double longitude_deg = unknown;
    double course_deg = unknown;
    double speed_m_s = unknown;
    double compass_deg = unknown; //!< a true heading, which holds at any speed
};

//! Positions over time.
class track
{
public:
    track() = default;

    //! In any order. Throws std::invalid_argument if none has a fix.
    explicit track(std::deque<track_point> points);

    //! For a receiver that is still running. Keeps the last ten minutes.
    void append(const track_point& point);

    std::deque<track_point>& points() { return d_points; }
    const std::deque<track_point>& points() const { return d_points; }

    //! Between two points, or carried on from the last for up to `foresight_s`.
    place at(double time_s, double foresight_s) const;

private:
    bool joined(std::size_t first) const;
    place motion_at(std::size_t index) const;

    std::deque<track_point> d_points;
    double d_longest_step_s = 3;
};

//! NMEA 0183 or GPX, whichever it is. Throws std::invalid_argument.
track parse_track(std::string_view content);

} // namespace gr::subspace
