// SPDX-License-Identifier: GPL-3.0-or-later
#include "dimension_test.h"

#include <algorithm>
#include <cmath>

namespace gr::subspace {
namespace {

//! The log of the eigenvalue density: the sum of the first p squared Hermite functions.
double log_eigenvalue_density(int p, double x)
{
    double before = 0;
    double hermite = std::exp(-x * x / 4) / std::pow(2 * pi, 0.25);
    double density = 0;
    for (int k = 0; k < p; ++k) {
        density += hermite * hermite;
        const double next = (x * hermite - std::sqrt(k) * before) / std::sqrt(k + 1);
        before = hermite;
        hermite = next;
    }
    return std::log(density);
}

// The mean of the eigenvalues is an independent Gaussian of variance 1 / p. Taking it out is a
// deconvolution, done by the saddle point: the density at u maps to u + slope / p.
double noise_edge(int p, double false_alarm)
{
    constexpr double step = 0.01;
    double u = 2 * std::sqrt(p) + 11 / std::cbrt(std::sqrt(p));
    double outer = log_eigenvalue_density(p, u + step);
    double middle = log_eigenvalue_density(p, u);
    double edge = u;
    for (double tail = 0; tail < false_alarm; u -= step) {
        const double inner = log_eigenvalue_density(p, u - step);
        const double slope = (outer - inner) / (2 * step);
        const double curvature = (outer - 2 * middle + inner) / (step * step);
        const double narrowing = std::max(1 + curvature / p, 0.2);
        tail += step * std::exp(middle + slope * slope / (2 * p)) * std::sqrt(narrowing);
        edge = u + slope / p;
        outer = middle;
        middle = inner;
    }
    return edge;
}

} // namespace

std::vector<double> noise_edges(int n, double false_alarm)
{
    std::vector<double> edges(n + 1);
    for (int p = 2; p <= n; ++p)
        edges[p] = noise_edge(p, false_alarm);
    return edges;
}

dimension_test dimension_test::tracy_widom(int n, double snapshots, double quantile,
                                           double tolerance)
{
    // With few snapshots the law's edge passes the whole trace, though noise never gets that far.
    // The mean of the rest, five of its deviations low, then gives the better bound.
    constexpr double widest_bound = 1000;
    dimension_test test;
    test.d_channels = n;
    test.d_snapshots = snapshots;
    const auto rank = static_cast<int>(std::min<double>(n, snapshots));
    for (int j = 0; j + 1 < rank; ++j) {
        const double p = rank - j;
        const double count = std::max<double>(n, snapshots) - j;
        const double edge = std::sqrt(count) + std::sqrt(p);
        const double width = edge * std::cbrt(1 / std::sqrt(count) + 1 / std::sqrt(p));
        const double largest = (edge * edge + quantile * width) / count;
        const double by_trace = largest < p ? largest * (p - 1) / (p - largest) : widest_bound;
        const double by_rest = largest * std::exp(5 / std::sqrt((p - 1) * (count - 1)));
        test.d_bounds.push_back(std::min({ by_trace, by_rest, widest_bound }) * tolerance);
    }
    return test;
}

dimension_test dimension_test::calibrated(int n, double snapshots, double noise_snapshots,
                                          const std::vector<double>& edges)
{
    const double variance = 1 / snapshots + 1 / noise_snapshots;
    // This power of the eigenvalues is nearest to Gaussian: the cube root under exact whitening,
    // and the logarithm when both estimates are equally rough.
    const double skew = (noise_snapshots - snapshots) / (noise_snapshots + snapshots) / 3;
    const double power = std::max(skew, 1e-6);
    dimension_test test;
    test.d_channels = n;
    for (int j = 0; j + 1 < n; ++j) {
        const int p = n - j;
        const double excess =
            edges[p] * std::sqrt(variance) * p / (p - 1) - (1 - power) * (p - 2) * variance / 2;
        test.d_bounds.push_back(std::pow(1 + power * excess, 1 / power));
    }
    return test;
}

void dimension_test::raise_to(const dimension_test& other)
{
    for (std::size_t j = 0; j < d_bounds.size(); ++j)
        d_bounds[j] = std::max(d_bounds[j], other.d_bounds[j]);
}

dimension_test::verdict dimension_test::apply(const double* values) const
{
    const auto last = static_cast<int>(d_bounds.size());
    // Rounding can leave the eigenvalues of a noiseless input at zero or below.
    const double least = 1e-11 * values[0];
    verdict result;
    double sum = std::max(values[last], least);
    for (int j = last - 1; j >= 0; --j) {
        const double count = last - j;
        const double ratio = values[j] * count / (d_bounds[j] * sum);
        result.statistic = std::max(result.statistic, ratio);
        if (ratio > 1 && result.dimension == 0) {
            result.dimension = j + 1;
            result.floor = sum;
        }
        sum += std::max(values[j], least);
    }
    if (result.dimension == 0)
        result.floor = sum;
    // Each emitter takes one snapshot's worth of the noise with it.
    result.floor /= (d_channels - result.dimension) * (1 - result.dimension / d_snapshots);
    return result;
}

} // namespace gr::subspace
