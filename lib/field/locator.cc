// SPDX-License-Identifier: GPL-3.0-or-later
#include "angles.h"
#include "common/require.h"
#include "crossing.h"

#include <gnuradio/subspace/array/antenna_array.h>

#include <GeographicLib/Gnomonic.hpp>

#include <Eigen/LU>

#include <algorithm>
#include <set>

namespace gr::subspace {

namespace {

using GeographicLib::Geodesic;

constexpr double errors_at_95_percent = 2.4477; //!< sqrt(-2 ln 0.05), in two dimensions
constexpr double convincing_nats = 4;
constexpr double rival_nats = 3;        //!< a place within 20 to 1 of the best is not ruled out
constexpr double longest_ellipse = 0.6; //!< of the range; beyond it, infinity is within 4 errors
constexpr double widest_error_deg = 20;
constexpr std::size_t most_fixes = 32; //!< on one frequency
constexpr double widest_map_m = 2e6;

geographic_point travel(const geographic_point& from, double bearing_deg, double metres)
{
    geographic_point to;
    Geodesic::WGS84().Direct(from.latitude_deg, from.longitude_deg, bearing_deg, metres,
                             to.latitude_deg, to.longitude_deg);
    return to;
}

//! The gnomonic projection, on which a bearing's geodesic is a straight line.
class flat_map
{
public:
    explicit flat_map(const geographic_point& centre) : d_centre(centre) {}

    Eigen::Vector2d flatten(const geographic_point& point) const
    {
        Eigen::Vector2d flat;
        d_projection.Forward(d_centre.latitude_deg, d_centre.longitude_deg, point.latitude_deg,
                             point.longitude_deg, flat.x(), flat.y());
        return flat;
    }

    geographic_point restore(const Eigen::Vector2d& flat) const
    {
        geographic_point point;
        d_projection.Reverse(d_centre.latitude_deg, d_centre.longitude_deg, flat.x(), flat.y(),
                             point.latitude_deg, point.longitude_deg);
        return point;
    }

    flat_ray flatten(const ray& given) const
    {
        flat_ray flat{
            &given, flatten(given.from), {}, std::pow(given.error_deg * radians_per_degree, 2)
        };
        if (!(flat.from.norm() < widest_map_m))
            refuse("the stations are over ", widest_map_m / 1e3,
                   " km apart: check their positions");
        for (const double bearing_deg : given.bearings_deg) {
            const Eigen::Vector2d way = flatten(travel(given.from, bearing_deg, 1000)) - flat.from;
            flat.angles.push_back(std::atan2(way.x(), way.y()));
        }
        return flat;
    }

private:
    geographic_point d_centre;
    GeographicLib::Gnomonic d_projection{ Geodesic::WGS84() };
};

void add_ellipse(const crossing& place, const flat_map& map, map_fix& fix)
{
    const Eigen::Matrix2d& c = place.covariance;
    const double spread = std::hypot((c(0, 0) - c(1, 1)) / 2, c(0, 1));
    const double from_north = std::atan2(2 * c(0, 1), c(1, 1) - c(0, 0)) / 2;
    fix.position = map.restore(place.point);
    fix.error_m = std::sqrt(c.trace());
    fix.major_m = errors_at_95_percent * std::sqrt(c.trace() / 2 + spread);
    fix.minor_m = errors_at_95_percent * std::sqrt(std::max(c.trace() / 2 - spread, 0.0));
    const geographic_point ahead =
        map.restore(place.point + Eigen::Vector2d(std::sin(from_north), std::cos(from_north)));
    double arriving_deg = 0;
    Geodesic::WGS84().Inverse(fix.position.latitude_deg, fix.position.longitude_deg,
                              ahead.latitude_deg, ahead.longitude_deg, fix.orientation_deg,
                              arriving_deg);
    fix.orientation_deg = std::fmod(compass_deg(fix.orientation_deg), 180);
    constexpr int corners = 72;
    for (int k = 0; k <= corners; ++k) {
        const double angle = -2 * pi * (k % corners) / corners;
        const double along = fix.major_m * std::cos(angle), across = fix.minor_m * std::sin(angle);
        fix.outline.push_back(travel(
            fix.position, fix.orientation_deg + std::atan2(across, along) / radians_per_degree,
            std::hypot(along, across)));
    }
}

bool is_credible(const crossing& place)
{
    return place.evidence > convincing_nats || place.is_majority;
}

//! Whether they are within four errors of each other.
bool coincide(const crossing& a, const crossing& b)
{
    const Eigen::Vector2d apart = a.point - b.point;
    return apart.dot((a.covariance + b.covariance).inverse() * apart) < 16;
}

//! The bearings of one frequency, from which fixes are taken one by one, the likeliest first.
class frequency_group
{
public:
    frequency_group(const std::vector<const map_bearing*>& bearings,
                    const locator_settings& settings, const std::vector<std::string>& names)
        : d_settings(settings), d_names(names), d_rays(gather_rays(bearings)),
          d_map(d_rays[d_rays.size() / 2].from)
    {
        for (const ray& each : d_rays)
            d_flat.push_back(d_map.flatten(each));
    }

    void add_fixes(std::vector<map_fix>& fixes)
    {
        const map_fix everything = summary_of(all_rays(), nullptr);
        std::string reason = "all its bearings are from one place";
        const std::size_t before = fixes.size();
        std::vector<crossing> known;
        for (std::size_t round = 0; round < most_fixes && d_rays.front().spot != d_rays.back().spot;
             ++round) {
            const crossing_search search = next_search();
            const auto best = std::find_if(search.found.begin(), search.found.end(), is_credible);
            if (best == search.found.end()) {
                reason = !search.any_at_one_time
                             ? "the stations did not hear it at the same time: check "
                               "their clocks, or give --any-time"
                         : search.found.empty() ? "its bearings are parallel, or spread apart"
                                                : "its bearings do not agree on a place";
                break;
            }
            map_fix fix = judge(*best, search.found);
            // Bearings that scatter widely leave rays that point at the same place again.
            if (std::none_of(known.begin(), known.end(),
                             [&](const crossing& earlier) { return coincide(earlier, *best); }))
                fixes.push_back(std::move(fix));
            if (fixes.back().reason.empty())
                known.push_back(*best);
        }
        if (fixes.size() == before)
            fixes.emplace_back(everything).reason = reason;
    }

private:
    //! A place that its rays miss widely may lie between two that they fit well. Two are believed
    //! only if they explain much more, since errors that wander also fit two places a little
    //! better.
    crossing_search next_search() const
    {
        constexpr double needed_gain = 1.3;
        crossing_search wide = find_crossings(d_flat, d_settings);
        if (wide.found.empty() || wide.found[0].further_error_deg < 2)
            return wide;
        const double most_deg = wide.found[0].further_error_deg / 3;
        crossing_search narrow = find_crossings(d_flat, d_settings, most_deg);
        if (narrow.found.empty())
            return wide;
        std::vector<flat_ray> rest = d_flat;
        for (const flat_ray* used : narrow.found[0].rays)
            rest[used - d_flat.data()].taken = true;
        const std::vector<crossing> second = find_crossings(rest, d_settings, most_deg).found;
        const bool two =
            !second.empty() && second[0].evidence > convincing_nats &&
            narrow.found[0].evidence + second[0].evidence > needed_gain * wide.found[0].evidence;
        return two ? narrow : wide;
    }

    std::vector<const flat_ray*> all_rays() const
    {
        std::vector<const flat_ray*> all;
        for (const flat_ray& each : d_flat)
            all.push_back(&each);
        return all;
    }

    map_fix summary_of(const std::vector<const flat_ray*>& rays, const Eigen::Vector2d* point) const
    {
        map_fix fix;
        double frequencies = 0, reach_m = 1000;
        for (const flat_ray* each : rays)
            reach_m = std::max(reach_m, 2 * (each->from - rays[0]->from).norm());
        for (const flat_ray* each : rays) {
            const ray& given = *each->source;
            fix.bearings += given.members;
            frequencies += given.frequency_hz * static_cast<double>(given.members);
            fix.first_time_s = std::fmin(fix.first_time_s, given.times.first());
            fix.last_time_s = std::fmax(fix.last_time_s, given.times.last());
            const Eigen::Vector2d way =
                point ? Eigen::Vector2d(*point - each->from) : Eigen::Vector2d::Zero();
            const auto nearest =
                std::min_element(each->angles.begin(), each->angles.end(), [&](double a, double b) {
                    return way.x() * (std::sin(a) - std::sin(b)) +
                               way.y() * (std::cos(a) - std::cos(b)) >
                           0;
                });
            fix.lines.push_back(
                { d_names[given.station], given.from,
                  travel(given.from, given.bearings_deg[nearest - each->angles.begin()],
                         point ? 1.15 * way.norm() : reach_m) });
        }
        fix.frequency_hz = std::round(frequencies / static_cast<double>(fix.bearings));
        return fix;
    }

    //! Makes it a fix or a reason, and takes its rays out.
    map_fix judge(const crossing& best, const std::vector<crossing>& all)
    {
        std::set<const flat_ray*> used(best.rays.begin(), best.rays.end());
        map_fix fix = summary_of(best.rays, &best.point);
        add_ellipse(best, d_map, fix);
        std::string reason;
        std::vector<const crossing*> seen = { &best };
        for (const crossing& other : all) {
            const auto is_near = [&](const crossing* known) {
                const Eigen::Vector2d apart = other.point - known->point;
                return apart.dot(known->covariance.inverse() * apart) < 16;
            };
            const auto shared = static_cast<std::size_t>(
                std::count_if(other.rays.begin(), other.rays.end(),
                              [&](const auto* r) { return used.count(r); }));
            if (other.score < best.score - rival_nats || shared == 0 || !is_credible(other) ||
                std::any_of(seen.begin(), seen.end(), is_near))
                continue;
            seen.push_back(&other);
            if (shared == other.rays.size() && shared == best.rays.size()) {
                fix.mirrors.push_back(d_map.restore(other.point));
            } else if (best.evidence <= convincing_nats) {
                reason = "its bearings cross at several places that fit equally well: it takes one "
                         "more station";
                used.insert(other.rays.begin(), other.rays.end());
            }
        }
        if (!(fix.major_m < longest_ellipse * best.range_m))
            reason =
                "its bearings are too nearly parallel to give a distance: take one from the side";
        if (!reason.empty()) {
            fix = summary_of({ used.begin(), used.end() }, nullptr);
            fix.reason = reason;
        }
        for (flat_ray& each : d_flat)
            each.taken |= used.count(&each) > 0;
        return fix;
    }

    const locator_settings& d_settings;
    const std::vector<std::string>& d_names;
    std::vector<ray> d_rays;
    flat_map d_map;
    std::vector<flat_ray> d_flat;
};

//! Within half the narrower one's bandwidth, or what two receivers' oscillators may differ by.
bool on_one_frequency(const map_bearing& one, double frequency_hz, double bandwidth_hz)
{
    constexpr double oscillator_error = 5e-6;
    if (std::isnan(one.frequency_hz) || std::isnan(frequency_hz))
        return std::isnan(one.frequency_hz) && std::isnan(frequency_hz);
    return std::abs(one.frequency_hz - frequency_hz) <=
           std::max(std::min(one.bandwidth_hz, bandwidth_hz) / 2, oscillator_error * frequency_hz);
}

} // namespace

locator::locator(const locator_settings& settings) : d_settings(settings)
{
    require_range("heading_error_deg", settings.heading_error_deg, 0, widest_error_deg);
}

void locator::add(const std::string& station, map_bearing bearing)
{
    require_range("latitude_deg", bearing.from.latitude_deg, -90, 90);
    require_range("longitude_deg", bearing.from.longitude_deg, -180, 180);
    bearing.bearing_deg =
        compass_deg(require_range("true_bearing_deg", bearing.bearing_deg, -720, 720));
    if (!(bearing.error_deg <= widest_error_deg)) {
        ++d_left_out[text("with an error over ", widest_error_deg, " degrees")];
        return;
    }
    bearing.error_deg = std::max(bearing.error_deg, 1e-3);
    bearing.bandwidth_hz = std::fmax(bearing.bandwidth_hz, 0);
    // An array that cannot tell above from below names the same bearing again.
    auto& others = bearing.other_bearings_deg;
    others.erase(std::remove_if(others.begin(), others.end(),
                                [&](double other) {
                                    return !(std::abs(turn_deg(bearing.bearing_deg, other)) > 1);
                                }),
                 others.end());
    others.resize(std::min<std::size_t>(others.size(), 7));
    bearing.station = d_stations.try_emplace(station, d_stations.size()).first->second;
    d_bearings.push_back(std::move(bearing));
}

std::vector<map_fix> locator::fixes() const
{
    std::vector<std::string> names(d_stations.size());
    for (const auto& [name, number] : d_stations)
        names[number] = name;
    std::vector<const map_bearing*> sorted;
    sorted.reserve(d_bearings.size());
    for (const map_bearing& each : d_bearings)
        sorted.push_back(&each);
    std::stable_sort(sorted.begin(), sorted.end(), [](const auto* a, const auto* b) {
        return std::fmax(a->frequency_hz, -1e300) < std::fmax(b->frequency_hz, -1e300);
    });

    std::vector<map_fix> fixes;
    for (auto first = sorted.begin(), end = first; first != sorted.end(); first = end) {
        double frequencies = 0, bandwidths = 0, count = 0;
        do {
            frequencies += (*end)->frequency_hz;
            bandwidths += (*end++)->bandwidth_hz;
            count += 1;
        } while (end != sorted.end() &&
                 on_one_frequency(**end, frequencies / count, bandwidths / count));
        frequency_group({ first, end }, d_settings, names).add_fixes(fixes);
    }
    return fixes;
}

} // namespace gr::subspace
