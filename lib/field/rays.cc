// SPDX-License-Identifier: GPL-3.0-or-later
#include "rays.h"

#include "angles.h"

#include <gnuradio/subspace/interruption.h>

#include <GeographicLib/Geocentric.hpp>
#include <boost/math/distributions/chi_squared.hpp>

#include <algorithm>
#include <array>

namespace gr::subspace {

namespace {

using bearing_list = std::vector<const map_bearing*>;

constexpr double spot_size_m = 10;
constexpr double widest_gate_deg = 20;
constexpr double gate_errors = 3.5;
constexpr double deviations_per_median = 1.4826; // of a normal distribution

double median_of(std::vector<double> values)
{
    const auto middle = values.begin() + static_cast<long>(values.size() / 2);
    std::nth_element(values.begin(), middle, values.end());
    return *middle;
}

//! The middle one of the most bearings that lie within a gate to either side. They are sorted.
double densest_bearing(const bearing_list& sorted, double gate_deg)
{
    const std::size_t n = sorted.size();
    const auto unwrapped = [&](std::size_t i) {
        return sorted[i % n]->bearing_deg + (i < n ? 0 : 360);
    };
    std::size_t best = 0, most = 0;
    for (std::size_t first = 0, end = 0; first < n; ++first) {
        while (end < first + n && unwrapped(end) <= unwrapped(first) + 2 * gate_deg)
            ++end;
        if (end - first > most)
            std::tie(best, most) = std::pair(first, end - first);
    }
    return sorted[(best + most / 2) % n]->bearing_deg;
}

//! Takes out the largest cluster. The gate widens if the bearings scatter more than they state.
bearing_list take_cluster(bearing_list& sorted, double& gate_deg)
{
    double centre = densest_bearing(sorted, gate_deg);
    for (int round = 0; round < 6; ++round) {
        std::vector<double> turns;
        for (const map_bearing* one : sorted)
            if (const double turn = turn_deg(centre, one->bearing_deg); std::abs(turn) <= gate_deg)
                turns.push_back(turn);
        const double shift = median_of(turns);
        centre += shift;
        for (double& turn : turns)
            turn = std::abs(turn - shift);
        gate_deg = std::clamp(gate_errors * deviations_per_median * median_of(turns), gate_deg,
                              std::max(gate_deg, widest_gate_deg));
    }
    const auto inside = std::stable_partition(sorted.begin(), sorted.end(), [&](const auto* one) {
        return std::abs(turn_deg(centre, one->bearing_deg)) > gate_deg;
    });
    bearing_list cluster(inside, sorted.end());
    sorted.erase(inside, sorted.end());
    return cluster;
}

//! Of the stated variance v, only the part s that shows as scatter averages out: the mean of n has
//! v - s + s / n. s is v, unless the scatter speaks against that at the 1 % level.
double variance_of_mean(double stated, double squares, std::size_t n)
{
    if (n < 2)
        return stated;
    const boost::math::chi_squared freedom(static_cast<double>(n - 1));
    const double scatter =
        std::clamp(stated, squares / quantile(freedom, 0.99), squares / quantile(freedom, 0.01));
    return std::max(stated - scatter, 0.0) + scatter / static_cast<double>(n);
}

ray ray_of(const bearing_list& cluster)
{
    const map_bearing& typical = *cluster[cluster.size() / 2];
    const auto n = static_cast<double>(cluster.size());
    ray made;
    made.station = typical.station;
    made.members = cluster.size();
    Eigen::Vector3d mean =
        Eigen::Vector3d::Zero(); // bearing, latitude, longitude; from the typical
    double weights = 0, squares = 0;
    for (const map_bearing* one : cluster) {
        const double weight = 1 / (one->error_deg * one->error_deg);
        const double turn = turn_deg(typical.bearing_deg, one->bearing_deg);
        mean +=
            weight * Eigen::Vector3d(turn, one->from.latitude_deg - typical.from.latitude_deg,
                                     turn_deg(typical.from.longitude_deg, one->from.longitude_deg));
        squares += weight * turn * turn;
        weights += weight;
        made.frequency_hz += one->frequency_hz / n;
        made.times.add(one->time_s, one->duration_s);
    }
    made.times.finish();
    mean /= weights;
    made.from = { typical.from.latitude_deg + mean(1), typical.from.longitude_deg + mean(2) };
    made.bearings_deg = typical.other_bearings_deg;
    made.bearings_deg.insert(made.bearings_deg.begin(), typical.bearing_deg + mean(0));
    squares = n * std::max(squares / weights - mean(0) * mean(0), 0.0);
    made.error_deg = std::sqrt(variance_of_mean(n / weights, squares, cluster.size()));
    return made;
}

void add_rays_of_spot(bearing_list bearings, int spot, std::vector<ray>& rays)
{
    constexpr double wild_share = 0.25;
    std::sort(bearings.begin(), bearings.end(),
              [](const auto* a, const auto* b) { return a->bearing_deg < b->bearing_deg; });
    std::vector<double> errors(bearings.size());
    std::transform(bearings.begin(), bearings.end(), errors.begin(),
                   [](const auto* one) { return one->error_deg; });
    const double least_gate_deg = gate_errors * median_of(errors) + 0.5;
    const std::size_t first = rays.size(), all = bearings.size();
    int strays = 0;
    while (!bearings.empty()) {
        check_interruption();
        double gate_deg = least_gate_deg;
        ray& made = rays.emplace_back(ray_of(take_cluster(bearings, gate_deg)));
        made.spot = spot;
        // It stands out if it rivals the largest, or wild bearings would not crowd so by chance.
        const double by_chance = wild_share * static_cast<double>(all) * gate_deg / 180;
        made.strays = 3 * made.members <= rays[first].members &&
                      static_cast<double>(made.members) < by_chance + 4 * std::sqrt(by_chance) + 2;
        strays += made.strays;
    }
    for (std::size_t i = first; i < rays.size(); ++i)
        rays[i].strays *= strays;
}

} // namespace

void air_times::add(double time_s, double duration_s)
{
    constexpr double shortest_s = 1e-3;
    d_always |= std::isnan(time_s);
    if (!d_always)
        d_spans.emplace_back(time_s, time_s + std::fmax(duration_s, shortest_s));
}

void air_times::finish()
{
    std::sort(d_spans.begin(), d_spans.end());
    std::vector<std::pair<double, double>> merged;
    for (const auto& span : d_spans)
        if (merged.empty() || span.first > merged.back().second + 1e-4)
            merged.push_back(span);
        else
            merged.back().second = std::max(merged.back().second, span.second);
    d_spans = std::move(merged);
}

double air_times::share_with(const air_times& other, double slack_s) const
{
    if (d_always || other.d_always)
        return 1;
    constexpr std::size_t most_looked_at = 64;
    double all = 0, shared = 0;
    for (std::size_t i = 0; i < d_spans.size(); i += 1 + d_spans.size() / most_looked_at) {
        const auto [start, end] = d_spans[i];
        all += end - start;
        double reached = start;
        for (auto theirs = std::partition_point(
                 other.d_spans.begin(), other.d_spans.end(),
                 [&](const auto& span) { return span.second + slack_s <= reached; });
             theirs != other.d_spans.end() && theirs->first - slack_s < end && reached < end;
             ++theirs) {
            const double from = std::max(reached, theirs->first - slack_s);
            reached = std::min(end, theirs->second + slack_s);
            shared += reached - from;
        }
    }
    return shared / all;
}

std::vector<ray> gather_rays(const bearing_list& bearings)
{
    std::map<std::array<long, 4>, bearing_list> spots;
    for (const map_bearing* one : bearings) {
        std::array<double, 3> metres{};
        GeographicLib::Geocentric::WGS84().Forward(one->from.latitude_deg, one->from.longitude_deg,
                                                   0, metres[0], metres[1], metres[2]);
        spots[{ one->station, std::lround(metres[0] / spot_size_m),
                std::lround(metres[1] / spot_size_m), std::lround(metres[2] / spot_size_m) }]
            .push_back(one);
    }
    std::vector<ray> rays;
    int spot = 0;
    for (auto& entry : spots)
        add_rays_of_spot(std::move(entry.second), spot++, rays);
    return rays;
}

} // namespace gr::subspace
