// SPDX-License-Identifier: GPL-3.0-or-later
#include "track.h"

#include "angles.h"
#include "common/require.h"

#include <gnuradio/subspace/array/antenna_array.h>

#include <GeographicLib/Geodesic.hpp>

#include <algorithm>
#include <vector>

namespace gr::subspace {

namespace {

//! Below this, a receiver's course is mostly its noise.
constexpr double least_speed_m_s = 2;
constexpr double speed_noise_m_s = 0.1;

struct leg {
    double metres = 0;
    double bearing_deg = 0;
};

leg leg_between(const track_point& from, const track_point& to)
{
    leg way;
    double arriving_deg = 0;
    GeographicLib::Geodesic::WGS84().Inverse(from.latitude_deg, from.longitude_deg, to.latitude_deg,
                                             to.longitude_deg, way.metres, way.bearing_deg,
                                             arriving_deg);
    return way;
}

void move_along(place& here, double bearing_deg, double metres)
{
    GeographicLib::Geodesic::WGS84().Direct(here.latitude_deg, here.longitude_deg, bearing_deg,
                                            metres, here.latitude_deg, here.longitude_deg);
}

bool has_fix(const track_point& point) { return !std::isnan(point.latitude_deg); }

} // namespace

track::track(std::deque<track_point> points) : d_points(std::move(points))
{
    if (std::none_of(d_points.begin(), d_points.end(), has_fix))
        refuse("has no position with a date and time: it must be GPX, or NMEA with RMC sentences");
    std::stable_sort(d_points.begin(), d_points.end(),
                     [](const auto& a, const auto& b) { return a.time_s < b.time_s; });
    d_points.erase(std::unique(d_points.begin(), d_points.end(),
                               [](const auto& a, const auto& b) { return a.time_s == b.time_s; }),
                   d_points.end());
    // A logger may keep a point every few seconds. A step much longer than its usual one is a gap.
    std::vector<double> steps;
    for (std::size_t i = 1; i < d_points.size(); ++i)
        steps.push_back(d_points[i].time_s - d_points[i - 1].time_s);
    std::sort(steps.begin(), steps.end());
    if (!steps.empty())
        d_longest_step_s = std::clamp(2.5 * steps[(steps.size() - 1) / 2], 3.0, 30.0);
}

void track::append(const track_point& point)
{
    d_points.push_back(point);
    while (d_points.front().time_s < point.time_s - 600)
        d_points.pop_front();
}

//! Whether the way from this point to the next is known.
bool track::joined(std::size_t first) const
{
    return first + 1 < d_points.size() && has_fix(d_points[first]) &&
           has_fix(d_points[first + 1]) &&
           d_points[first + 1].time_s - d_points[first].time_s <= d_longest_step_s;
}

//! A point's own course and speed, or else those from the point before it to the one after.
place track::motion_at(std::size_t index) const
{
    const track_point& point = d_points[index];
    const track_point& before = index > 0 && joined(index - 1) ? d_points[index - 1] : point;
    const track_point& after = joined(index) ? d_points[index + 1] : point;
    place here{ point.latitude_deg, point.longitude_deg, point.course_deg, 0, point.speed_m_s };
    if (std::isnan(point.course_deg + point.speed_m_s) && after.time_s > before.time_s) {
        const leg way = leg_between(before, after);
        if (std::isnan(point.speed_m_s))
            here.speed_m_s = way.metres / (after.time_s - before.time_s);
        if (std::isnan(point.course_deg) && way.metres > 0)
            here.heading_deg = way.bearing_deg;
        if (std::isnan(point.course_deg) && &before != &point && &after != &point)
            here.heading_error_deg = std::abs(turn_deg(leg_between(before, point).bearing_deg,
                                                       leg_between(point, after).bearing_deg)) /
                                     4;
    }
    if (!(here.speed_m_s >= least_speed_m_s))
        here.heading_deg = unknown;
    here.heading_error_deg =
        std::hypot(here.heading_error_deg, speed_noise_m_s / here.speed_m_s / radians_per_degree);
    if (!std::isnan(point.compass_deg))
        std::tie(here.heading_deg, here.heading_error_deg) = std::pair(point.compass_deg, 0.0);
    return here;
}

place track::at(double time_s, double foresight_s) const
{
    const auto next = std::partition_point(d_points.begin(), d_points.end(),
                                           [&](const auto& p) { return p.time_s <= time_s; });
    if (next == d_points.begin() || !has_fix(*(next - 1)))
        return {};
    const std::size_t index = next - d_points.begin() - 1;
    const double since_s = time_s - d_points[index].time_s;
    const bool between = joined(index);
    if (!between && since_s > (next == d_points.end() ? foresight_s : 0))
        return {};

    place here = motion_at(index);
    double turn = 0;
    if (between) {
        const place then = motion_at(index + 1);
        const double share = since_s / (next->time_s - d_points[index].time_s);
        const leg way = leg_between(d_points[index], *next);
        move_along(here, way.bearing_deg, share * way.metres);
        turn = turn_deg(here.heading_deg, then.heading_deg);
        here.heading_deg += share * turn;
        here.speed_m_s += share * (then.speed_m_s - here.speed_m_s);
        here.heading_error_deg = std::fmax(here.heading_error_deg, then.heading_error_deg);
        turn *= share * (1 - share); // it may have been made early or late in the step
    } else if (!std::isnan(here.heading_deg + here.speed_m_s)) {
        move_along(here, here.heading_deg, since_s * here.speed_m_s);
        if (index > 0 && joined(index - 1)) // a turn may be going on
            turn = std::fmax(std::abs(turn_deg(motion_at(index - 1).heading_deg, here.heading_deg)),
                             0) *
                   since_s;
    }
    here.heading_deg = compass_deg(here.heading_deg);
    here.heading_error_deg =
        std::isnan(here.heading_deg) ? 0 : std::hypot(here.heading_error_deg, turn);
    return here;
}

} // namespace gr::subspace
