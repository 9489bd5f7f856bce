// SPDX-License-Identifier: GPL-3.0-or-later
#include "crossing.h"

#include <gnuradio/subspace/array/antenna_array.h>
#include <gnuradio/subspace/interruption.h>

#include <Eigen/LU>

#include <algorithm>
#include <array>
#include <random>
#include <utility>

// Each spot either sees the emitter, with a probability p, or gives a bearing that has nothing to
// do with it. With r a ray's residual and v its variance, the likelihood ratio of a place is
//     prod over spots (1 - p + p L),    L = 2 pi N(r; 0, v) / (the strays at that spot, or 1),
// for the spot's best ray. p and an error that all rays have beyond their own are fitted too.

namespace gr::subspace {

namespace {

constexpr std::array seeing_shares = { 0.8, 0.3, 0.05 };
constexpr std::array further_errors_deg = { 0.0, 0.5, 1.0, 2.0, 4.0, 8.0 };
constexpr double further_error_cost = 2; //!< in nats: mostly the stated errors hold
constexpr double ambiguity_weight = 0.5; //!< so that of equals the reported bearing comes first
constexpr double position_error_m = 3;
constexpr double nearest_m = 10, farthest_m = 1e6;

//! Stations' clocks may differ by the first. Agreement within the second speaks for one emitter.
constexpr double loose_clock_s = 2, tight_clock_s = 0.05;
constexpr double timing_nats = 6;

constexpr std::size_t most_pairs = 400, most_climbs = 16;

Eigen::Vector2d towards(double angle) { return { std::sin(angle), std::cos(angle) }; }
double cross(const Eigen::Vector2d& a, const Eigen::Vector2d& b)
{
    return a.x() * b.y() - a.y() * b.x();
}

bool heard_together(const ray& a, const ray& b)
{
    return a.times.share_with(b.times, loose_clock_s) >= 0.5 ||
           b.times.share_with(a.times, loose_clock_s) >= 0.5;
}

//! 1 for rays that were heard at just the same times.
double likeness_of_times(const ray& a, const ray& b)
{
    double sum = 0;
    for (const double slack_s : { loose_clock_s, tight_clock_s })
        sum +=
            std::sqrt(a.times.share_with(b.times, slack_s) * b.times.share_with(a.times, slack_s));
    return sum / 2;
}

//! A place that two rays suggest, and what the others say of it.
class hypothesis
{
public:
    hypothesis(const std::vector<flat_ray>& rays, const locator_settings& settings,
               double most_further_deg, const flat_ray& first, const flat_ray& second,
               const Eigen::Vector2d& point)
        : d_settings(&settings), d_most_further_deg(most_further_deg), d_point(point)
    {
        const ray &a = *first.source, &b = *second.source;
        const bool timed = !settings.any_time;
        if (timed && a.station != b.station)
            d_timing = timing_nats * std::log(likeness_of_times(a, b));
        int last_spot = -1;
        for (const flat_ray& each : rays) {
            const ray& c = *each.source;
            if (!timed || c.station == a.station || c.station == b.station ||
                heard_together(c, a) || heard_together(c, b)) {
                if (!each.taken)
                    d_rays.push_back(&each);
                d_spots += std::exchange(last_spot, c.spot) != c.spot;
            }
        }
        assess();
    }

    double score() const { return d_evidence + d_timing; }

    //! Gauss-Newton steps, with each ray weighted by the probability that it sees this place.
    std::optional<crossing> climb()
    {
        for (int round = 0; round < 12; ++round) {
            const normal_equations sums = linearise();
            const Eigen::Vector2d step = sums.information.inverse() * sums.gradient;
            if (!step.allFinite() || (d_point + step).norm() > farthest_m)
                break;
            d_point += step;
            assess();
            if (step.dot(sums.gradient) < 1e-4)
                break;
        }
        return describe();
    }

private:
    struct look {
        const flat_ray* ray;
        double residual;
        double variance; //!< without the further error
        double weight;
        Eigen::Vector2d slope; //!< of the angle, by the place
    };

    struct normal_equations {
        Eigen::Matrix2d information = Eigen::Matrix2d::Zero();
        Eigen::Vector2d gradient = Eigen::Vector2d::Zero();
        double squares = 0;
        double seeing = 0;
        std::map<int, std::pair<int, Eigen::Vector2d>> pulls; //!< spots and slope, by station
    };

    look look_along(const flat_ray& along) const
    {
        const Eigen::Vector2d way = d_point - along.from;
        const double range2 = std::max(way.squaredNorm(), nearest_m * nearest_m);
        const double angle = std::atan2(way.x(), way.y());
        const double heading = d_settings->heading_error_deg * radians_per_degree;
        look best{ &along, 2 * pi,
                   along.variance + heading * heading +
                       position_error_m * position_error_m / range2,
                   0, Eigen::Vector2d(way.y(), -way.x()) / range2 };
        for (std::size_t k = 0; k < along.angles.size(); ++k)
            if (const double residual = std::remainder(along.angles[k] - angle, 2 * pi);
                std::abs(residual) < std::abs(best.residual)) {
                best.residual = residual;
                best.weight = (k == 0 ? 1 : ambiguity_weight) / std::max(along.source->strays, 1);
            }
        return best;
    }

    static double ratio(const look& seen, double further)
    {
        const double variance = seen.variance + further;
        const double exponent = seen.residual * seen.residual / (2 * variance);
        return exponent > 20 ? 0 : seen.weight * std::sqrt(2 * pi / variance) * std::exp(-exponent);
    }

    //! Keeps each spot's best ray, and fits the share that sees the place and the further error.
    void assess()
    {
        constexpr double a_degree_squared = radians_per_degree * radians_per_degree;
        const auto distance = [&](const look& seen) {
            return seen.residual * seen.residual / (seen.variance + a_degree_squared) -
                   2 * std::log(seen.weight);
        };
        d_looks.clear();
        for (const flat_ray* each : d_rays) {
            const look seen = look_along(*each);
            if (d_looks.empty() || d_looks.back().ray->source->spot != each->source->spot)
                d_looks.push_back(seen);
            else if (distance(seen) < distance(d_looks.back()))
                d_looks.back() = seen;
        }
        d_evidence = -std::numeric_limits<double>::infinity();
        for (const double error_deg : further_errors_deg)
            if (error_deg <= d_most_further_deg)
                try_further_error(error_deg * error_deg * a_degree_squared);
    }

    void try_further_error(double further)
    {
        std::array<double, seeing_shares.size()> nats{};
        double seeing = 0, peaks = 0, blind = 0;
        for (const look& seen : d_looks) {
            const double l = ratio(seen, further);
            blind += l == 0;
            for (std::size_t k = 0; k < nats.size() && l > 0; ++k)
                nats[k] += std::log(1 - seeing_shares[k] + seeing_shares[k] * l);
            if (l > 1) {
                seeing += 1;
                peaks += std::log(2 * pi / (seen.variance + further));
            }
        }
        // Any two rays meet somewhere, so the place's two coordinates cost what two rays bring.
        const double cost = seeing < 2 ? 1e3
                                       : peaks / seeing + std::log(seeing / 2) +
                                             (further > 0 ? further_error_cost : 0);
        for (std::size_t k = 0; k < nats.size(); ++k)
            if (const double evidence = nats[k] + blind * std::log(1 - seeing_shares[k]) - cost;
                evidence > d_evidence)
                std::tie(d_evidence, d_share, d_further) =
                    std::tuple(evidence, seeing_shares[k], further);
    }

    double probability_of_seeing(const look& seen) const
    {
        const double odds = d_share * ratio(seen, d_further);
        return odds / (1 - d_share + odds);
    }

    normal_equations linearise() const
    {
        normal_equations sums;
        for (const look& seen : d_looks) {
            const double seeing = probability_of_seeing(seen);
            const double weight = seeing / (seen.variance + d_further);
            sums.information += weight * seen.slope * seen.slope.transpose();
            sums.gradient += weight * seen.residual * seen.slope;
            sums.squares += weight * seen.residual * seen.residual;
            sums.seeing += seeing;
            auto& [spots, pull] =
                sums.pulls.try_emplace(seen.ray->source->station, 0, Eigen::Vector2d::Zero())
                    .first->second;
            ++spots;
            pull += weight * seen.slope;
        }
        return sums;
    }

    //! Along a drive, one reflection bends many bearings in a row. This is the sum of the
    //! residuals' autocorrelation, as far as it is significant.
    double residuals_per_error() const
    {
        std::vector<std::tuple<int, double, double>> series; // station, time, residual
        for (const look& seen : d_looks)
            if (probability_of_seeing(seen) > 0.5)
                series.emplace_back(seen.ray->source->station,
                                    std::fmax(seen.ray->source->times.last(), 0),
                                    seen.residual / std::sqrt(seen.variance + d_further));
        std::sort(series.begin(), series.end());
        const auto product_at = [&](std::size_t lag) {
            double sum = 0;
            for (std::size_t i = lag; i < series.size(); ++i)
                if (std::get<0>(series[i]) == std::get<0>(series[i - lag]))
                    sum += std::get<2>(series[i]) * std::get<2>(series[i - lag]);
            return sum;
        };
        const auto n = static_cast<double>(series.size());
        const double power = product_at(0);
        if (!(product_at(1) > 2.5 * power / std::sqrt(n)))
            return 1;
        double span = 1;
        for (std::size_t lag = 1; lag < series.size() / 2 && product_at(lag) > 0; ++lag)
            span += 2 * product_at(lag) / power;
        // The fit has taken up about that many residuals for each coordinate, and as many again are
        // lost by stopping at the first lag that happens to be negative.
        return span * n / std::max(n - 4 * span, n / 4);
    }

    std::optional<crossing> describe() const
    {
        const normal_equations sums = linearise();
        const Eigen::Matrix2d inverse = sums.information.inverse();
        crossing made{ d_point,
                       inverse * std::max(1.0, sums.squares / std::max(sums.seeing - 2, 1.0)),
                       {},
                       0,
                       std::sqrt(d_further) / radians_per_degree,
                       d_evidence,
                       score() };
        // An error that is fitted from few rays is itself unsure, as in Student's t. Two degrees of
        // freedom stand for what is known beforehand.
        if (d_further > 0)
            made.covariance *=
                sums.seeing * (std::pow(0.05, -2 / sums.seeing) - 1) / (-2 * std::log(0.05));
        made.covariance *= residuals_per_error();
        // A station that moves takes its heading's error along, so that does not average out.
        for (const auto& [station, entry] : sums.pulls) {
            const Eigen::Vector2d shift =
                inverse * entry.second * d_settings->heading_error_deg * radians_per_degree;
            made.covariance += (1 - 1.0 / entry.first) * shift * shift.transpose();
        }
        std::size_t firm = 0;
        for (const look& seen : d_looks)
            if (probability_of_seeing(seen) > 0.5) {
                made.rays.push_back(seen.ray);
                made.range_m += (d_point - seen.ray->from).norm();
                firm += seen.ray->source->strays == 0;
            }
        if (made.rays.size() < 2)
            return std::nullopt;
        made.range_m /= static_cast<double>(made.rays.size());
        made.is_majority = firm >= 2 && 2 * firm > d_spots;
        return made;
    }

    const locator_settings* d_settings;
    double d_most_further_deg;
    std::vector<const flat_ray*> d_rays; //!< that were heard at the right times
    std::size_t d_spots = 0;             //!< that heard anything then
    std::vector<look> d_looks;
    Eigen::Vector2d d_point;
    double d_timing = 0;
    double d_evidence = 0;
    double d_share = 0;
    double d_further = 0;
};

//! All pairs from different spots, or as many as are allowed, drawn with those that are no strays
//! first.
std::vector<std::pair<const flat_ray*, const flat_ray*>>
pairs_to_try(const std::vector<flat_ray>& rays, bool any_time)
{
    std::vector<std::pair<const flat_ray*, const flat_ray*>> pairs;
    const auto offer = [&](const flat_ray& a, const flat_ray& b) {
        if (!a.taken && !b.taken && a.source->spot != b.source->spot &&
            (any_time || a.source->station == b.source->station ||
             heard_together(*a.source, *b.source)))
            pairs.emplace_back(&a, &b);
    };
    std::mt19937 random; // NOLINT(cert-msc51-cpp): the answer must be repeatable
    constexpr std::size_t most_offers = 100 * most_pairs;
    const std::size_t n = rays.size();
    if (n * n < 2 * most_offers) {
        for (std::size_t i = 0; i < n; ++i)
            for (std::size_t j = 0; j < i; ++j)
                offer(rays[i], rays[j]);
        std::shuffle(pairs.begin(), pairs.end(), random);
    } else {
        for (std::size_t k = 0; k < most_offers && pairs.size() < 4 * most_pairs; ++k) {
            const flat_ray& first = rays[random() % n];
            offer(first, rays[random() % n]);
        }
    }
    std::stable_partition(pairs.begin(), pairs.end(), [](const auto& pair) {
        return pair.first->source->strays + pair.second->source->strays == 0;
    });
    pairs.resize(std::min(pairs.size(), most_pairs));
    return pairs;
}

} // namespace

crossing_search find_crossings(const std::vector<flat_ray>& rays, const locator_settings& settings,
                               double most_further_error_deg)
{
    crossing_search search;
    std::vector<hypothesis> best;
    const auto by_score = [](const auto& a, const auto& b) { return a.score() > b.score(); };
    for (const auto& [a, b] : pairs_to_try(rays, settings.any_time)) {
        search.any_at_one_time = true;
        check_interruption();
        for (const double angle_a : a->angles)
            for (const double angle_b : b->angles) {
                const Eigen::Vector2d u = towards(angle_a), v = towards(angle_b),
                                      base = b->from - a->from;
                const double along_a = cross(base, v) / cross(u, v),
                             along_b = cross(base, u) / cross(u, v);
                if (!(along_a > nearest_m && along_b > nearest_m && along_a < farthest_m))
                    continue;
                hypothesis tried(rays, settings, most_further_error_deg, *a, *b,
                                 a->from + along_a * u);
                const auto rank = std::upper_bound(best.begin(), best.end(), tried, by_score);
                best.insert(rank, std::move(tried));
                if (best.size() > most_climbs)
                    best.pop_back();
            }
    }
    for (hypothesis& start : best)
        if (auto top = start.climb())
            search.found.push_back(std::move(*top));
    std::stable_sort(search.found.begin(), search.found.end(),
                     [](const auto& a, const auto& b) { return a.score > b.score; });
    return search;
}

} // namespace gr::subspace
