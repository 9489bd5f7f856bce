// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/types.h>

#include <memory>
#include <optional>
#include <string>

namespace gr::subspace {

//! Where a station is at one moment, on WGS 84. What is not known then is `unknown`.
struct place {
    double latitude_deg = unknown;
    double longitude_deg = unknown;
    double heading_deg = unknown; //!< of the array's x axis, clockwise from true north
    double heading_error_deg = 0;
    double speed_m_s = 0;

    bool has_fix() const { return !std::isnan(latitude_deg); }

    //! From 0 to 360 degrees, clockwise from true north.
    double true_bearing_deg(double azimuth_deg) const;
};

class position_source;

//! A receiver's name, and where it is. Copies share one source of positions, and are safe to use
//! from several threads.
class station
{
public:
    //! One that says nothing of where it is.
    explicit station(const std::string& id = "NOCALL");

    station(const std::string& id, double latitude_deg, double longitude_deg, double heading_deg);

    //! `gps` is gpsd://HOST[:PORT], or an NMEA or GPX file. Its course is the heading while it
    //! moves, unless `heading_deg` is given.
    station(const std::string& id, const std::string& gps, double heading_deg = unknown);

    const std::string& id() const { return d_id; }
    bool placed() const { return d_source || d_fixed.has_fix(); }
    bool moves() const { return d_source != nullptr; }

    //! At the middle of a stretch of the stream's time. A track needs Unix time. With gpsd any
    //! clock will do, or none, if results are asked about as they arrive.
    place at(double time_s, double duration_s = 0) const;

    //! The first and last time of a track.
    std::optional<std::pair<double, double>> track_times() const;

private:
    std::string d_id;
    place d_fixed;
    std::shared_ptr<position_source> d_source;
};

} // namespace gr::subspace
