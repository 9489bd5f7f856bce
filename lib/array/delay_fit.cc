// SPDX-License-Identifier: GPL-3.0-or-later
#include "delay_fit.h"

#include "fourier.h"

#include <gnuradio/subspace/interruption.h>

namespace gr::subspace {
namespace {

constexpr int spectrum_bins = cross_spectrum::bins;
constexpr double bin_radians = 2 * pi / spectrum_bins;

//! Zeroes the weights outside the run of bins with the most power. A run bridges narrow notches.
void keep_strongest_run(cross_spectrum::reals& weights, const cross_spectrum::reals& power)
{
    constexpr int widest_notch = 4;
    int best_first = 0, best_last = -1;
    double best = 0, sum = 0;
    for (int bin = 0, first = 0, last = -spectrum_bins; bin < spectrum_bins; ++bin) {
        if (weights(bin) == 0)
            continue;
        if (bin - last > widest_notch + 1)
            std::tie(first, sum) = std::pair(bin, 0.0);
        last = bin;
        if ((sum += power(bin)) > best)
            std::tie(best, best_first, best_last) = std::tuple(sum, first, last);
    }
    weights.head(best_first) = 0;
    weights.tail(spectrum_bins - 1 - best_last) = 0;
}

} // namespace

cross_spectrum::cross_spectrum(const sample* x, const sample* y, Eigen::Index count, int lag,
                               bool keep_dc)
    : lag(lag)
{
    using row = Eigen::Map<const Eigen::ArrayXcf>;
    count -= std::abs(lag);
    if (count <= bins)
        return;
    const std::array<row, 2> rows{ row(x + std::max(lag, 0), count),
                                   row(y + std::max(-lag, 0), count) };
    std::array<sample, 2> means{};
    double power = 0;
    for (const int c : { 0, 1 }) {
        means[c] = keep_dc ? 0 : rows[c].cast<cdouble>().mean();
        power += rows[c].cast<cdouble>().abs2().mean();
    }
    // Hann's window. Its signs put frequency 0 in the middle, and its scale keeps floats in range.
    Eigen::Array<float, bins, 1> window;
    for (int t = 0; t < bins; ++t)
        window(t) = static_cast<float>(std::pow(std::sin(pi * t / bins), 2) *
                                       (t % 2 == 0 ? 1 : -1) / std::sqrt(power));

    const fourier_plan transform(bins);
    aligned_samples segment(bins), spectrum(bins);
    const auto spectrum_at = [&](int c, Eigen::Index start) -> complexes {
        Eigen::ArrayXcf::Map(segment.data(), bins) =
            (rows[c].segment<bins>(start) - means[c]) * window;
        transform(segment.data(), spectrum.data());
        return row(spectrum.data(), bins).cast<cdouble>() * std::sqrt(power);
    };
    for (Eigen::Index start = 0; start + bins < count; start += bins / 2, ++segments) {
        check_interruption();
        const complexes of_x = spectrum_at(0, start);
        const complexes of_y = spectrum_at(1, start);
        x_power += of_x.abs2();
        y_power += of_y.abs2();
        cross += of_x * of_y.conjugate();
        cross_later += of_x * spectrum_at(1, start + 1).conjugate();
    }
}

// A bin's phase is phase - frequency x delay, with the variance (1 - coherence) / (coherence x
// segments). Its frequency is that of what it holds, which one sample's turn shows. So a narrow
// signal that leaks into many bins is still narrow.
delay_fit::delay_fit(const cross_spectrum& spectrum) : d_lag(spectrum.lag)
{
    constexpr double best_coherence = 0.99; // beyond it the tuners' ripple outweighs the noise
    constexpr double outlier_radians = 0.2; // a bin further off the line holds another signal
    constexpr int steps = 8;
    using reals = cross_spectrum::reals;

    const reals centres = reals::LinSpaced(-pi, pi - bin_radians);
    const reals coherence = spectrum.cross.abs2() / (spectrum.x_power * spectrum.y_power);
    const double chance = 1 - std::exp(-16.0 / std::max(spectrum.segments - 1, 1)); // 1e-7 a bin
    d_phases = spectrum.cross.arg();
    d_frequencies = (spectrum.cross * spectrum.cross_later.conjugate()).arg();
    const auto usable =
        coherence > chance && (d_frequencies - centres).abs() < 1.5 * bin_radians && centres > -pi;
    d_weights = usable.select(coherence / (1 - coherence.min(best_coherence)), 0);
    d_phases = usable.select(d_phases, 0);
    d_frequencies = usable.select(d_frequencies, 0);
    keep_strongest_run(d_weights, spectrum.cross.abs());

    for (int step = 0; step < steps && (d_weights > 0).any(); ++step) {
        const cross_spectrum::complexes left =
            turned(d_fraction) * std::polar(1.0, -std::arg(sum(d_fraction)));
        const reals weights = d_weights / (1 + (step < 2 ? 0 : 1) * (left - 1).abs2() /
                                                   (outlier_radians * outlier_radians));
        const reals offsets = d_frequencies - (weights * d_frequencies).sum() / weights.sum();
        const double curvature = (weights * offsets.square()).sum();
        if (!(curvature > 1e-9 * weights.sum()))
            return;
        d_fraction -= (weights * offsets * left.imag()).sum() / curvature;
        d_error = 1 / std::sqrt(spectrum.segments * curvature);
    }
}

cross_spectrum::complexes delay_fit::turned(double fraction) const
{
    return (d_phases + d_frequencies * fraction).unaryExpr([](double angle) {
        return std::polar(1.0, angle);
    });
}

double delay_fit::flatness() const
{
    return (d_weights > 0).any() ? std::abs(sum(d_fraction)) / d_weights.sum() : 0;
}

} // namespace gr::subspace
