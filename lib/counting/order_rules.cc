// SPDX-License-Identifier: GPL-3.0-or-later
#include "common/require.h"

#include <gnuradio/subspace/sensing/order_rules.h>

#include <boost/math/special_functions/gamma.hpp>

#include <algorithm>
#include <cmath>

namespace gr::subspace {
namespace {

template <class Cost>
int cheapest_order(int lowest, int highest, Cost cost)
{
    int best = lowest;
    double best_cost = cost(lowest);
    for (int order = lowest + 1; order <= highest; ++order) {
        if (const double candidate = cost(order); candidate < best_cost) {
            best = order;
            best_cost = candidate;
        }
    }
    return best;
}

// With one variance for both groups, the likelihood is highest where the scatter is least.
int profile_likelihood_order(const rvector& values)
{
    const auto scatter = [](const auto& group) {
        return (group.array() - group.mean()).square().sum();
    };
    const auto n = static_cast<int>(values.size());
    return cheapest_order(1, n - 1, [&](int order) {
        return scatter(values.head(order)) + scatter(values.tail(n - order));
    });
}

int percent_variance_order(const rvector& values, double share)
{
    const double wanted = share * values.sum();
    int order = 0;
    for (double held = 0; order < values.size() && held < wanted; ++order)
        held += values(order);
    return order;
}

//! Entry r: (n - r) log(arithmetic mean / geometric mean) of all but the r largest.
rvector tail_inequality(const rvector& values)
{
    rvector inequality(values.size());
    double sum = 0;
    double log_sum = 0;
    for (Eigen::Index r = values.size() - 1; r >= 0; --r) {
        sum += values(r);
        log_sum += std::log(values(r));
        const auto count = static_cast<double>(values.size() - r);
        inequality(r) = std::max(count * std::log(sum / count) - log_sum, 0.0);
    }
    return inequality;
}

int sequential_order(const rvector& values, double snapshots, double significance)
{
    const rvector inequality = tail_inequality(values);
    const auto n = static_cast<int>(values.size());
    for (int tail = 2; tail <= n; ++tail) {
        const double corrected = snapshots - (n - tail) - (2.0 * tail * tail + 1) / (6.0 * tail);
        // Twice this statistic is chi-squared with tail^2 - 1 degrees of freedom.
        const double statistic = std::max(corrected, 0.0) * inequality(n - tail);
        if (boost::math::gamma_q((tail * tail - 1) / 2.0, statistic) < significance)
            return n - tail + 1;
    }
    return 0;
}

int penalised_order(const rvector& values, double snapshots, double nats_per_parameter)
{
    const rvector inequality = tail_inequality(values);
    const auto n = static_cast<int>(values.size());
    return cheapest_order(0, n - 1, [&](int order) {
        return snapshots * inequality(order) + order * (2 * n - order) * nats_per_parameter;
    });
}

} // namespace

order_rule order_rule_named(const std::string& name)
{
    return static_cast<order_rule>(require_choice(
        "rule", name, { "profile_likelihood", "percent_variance", "sequential", "mdl", "aic" }));
}

void order_rule_settings::check() const
{
    require_range("share", share, 0.01, 1);
    require_range("significance", significance, 1e-12, 0.5);
}

int estimate_order(const rvector& eigenvalues, double snapshots,
                   const order_rule_settings& settings)
{
    settings.check();
    require_positive("snapshots", snapshots);
    // With fewer snapshots than rows, the two swap roles.
    const auto rows = static_cast<double>(eigenvalues.size());
    const auto rank = static_cast<Eigen::Index>(std::min(rows, snapshots));
    if (rank < 2 || !eigenvalues.allFinite() || eigenvalues(0) <= 0)
        return 0;
    const rvector values = (eigenvalues.head(rank) / eigenvalues(0)).cwiseMax(1e-13);
    const double count = std::max(rows, snapshots);

    switch (settings.rule) {
    case order_rule::profile_likelihood:
        return profile_likelihood_order(values);
    case order_rule::percent_variance:
        return percent_variance_order(values, settings.share);
    case order_rule::sequential:
        return sequential_order(values, count, settings.significance);
    case order_rule::mdl:
        return penalised_order(values, count, std::log(count) / 2);
    case order_rule::aic:
        break;
    }
    return penalised_order(values, count, 1);
}

} // namespace gr::subspace
