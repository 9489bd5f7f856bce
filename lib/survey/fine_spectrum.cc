// SPDX-License-Identifier: GPL-3.0-or-later
#include "fine_spectrum.h"

#include "array/fourier.h"

namespace gr::subspace::tiles {
namespace {

constexpr int steps = fine_spectrum::rows / 2; // in a bin
constexpr int line_reach = 2;                  // of Hann's window, in steps

} // namespace

std::pair<double, double> quantiles_of(Eigen::ArrayXf profile, double low, double high, float floor)
{
    if (const band clear = floor > 0 ? best_run(profile - floor) : band{}; !clear.empty()) {
        profile.head(clear.begin).setZero();
        profile.tail(profile.size() - clear.end).setZero();
    }
    const double total = profile.cast<double>().sum();
    const Eigen::Index size = profile.size();
    if (!(total > 0))
        return { 0, size };
    // The place at which the sum from one end last rises through a share: noise may cross it early.
    const auto inwards = [&](Eigen::Index first, int step, double share) {
        double sum = 0;
        double depth = 0;
        for (int k = 0; k < size && sum < total / 2; ++k) {
            const double value = profile[first + static_cast<Eigen::Index>(step) * k];
            if (sum <= share * total && sum + value > share * total)
                depth = k + (share * total - sum) / value;
            sum += value;
        }
        return depth;
    };
    return { inwards(0, 1, low), static_cast<double>(size) - inwards(size - 1, -1, 1 - high) };
}

// A bin's course holds two bins' worth of frequencies, under the response exp(-3.29 d^2) of the
// bank's window at d bins from its centre. Each bin gives the half that is its own.
void fine_spectrum::add(const sample_matrix& beam, band bins, int hop)
{
    using segment = Eigen::Array<float, rows, 1>;
    using half = Eigen::Array<float, steps, 1>;
    static const fourier_plan plan(rows);
    static const segment window =
        (segment::LinSpaced(0.5, rows - 0.5) * (pi / rows)).sin().square();
    static const half flattening =
        (3.29F * ((half::LinSpaced(0, steps - 1) - steps / 2) / steps).square()).exp() * 0.489F /
        window.square().sum();

    constexpr int kept_bins = most_bins + 4;
    if (d_segments == 0) {
        d_first_bin = bins.middle() - kept_bins / 2;
        d_excess.setZero(static_cast<Eigen::Index>(kept_bins) * steps);
        d_counts.setZero(kept_bins);
    }
    alignas(64) std::array<sample, rows> windowed, lines;
    const band kept = bins & band{ d_first_bin, d_first_bin + kept_bins };
    // Segments overlap while the signal is young, so that a burst is measured whole.
    const int stride = d_segments < 8 ? rows / 2 : rows;
    for (Eigen::Index first = 0; first + rows <= beam.cols(); first += stride, ++d_segments)
        for (int bin = kept.begin; bin < kept.end; ++bin) {
            const sample* const from = &beam(bin - bins.begin, first);
            for (int t = 0; t < rows; ++t)
                windowed[t] = from[t] * window[t];
            plan(windowed.data(), lines.data());
            const int lowest = (bin - hop) % 2 == 0 ? rows - steps / 2 : steps / 2;
            float* const to = &d_excess[static_cast<Eigen::Index>(bin - d_first_bin) * steps];
            for (int k = 0; k < steps; ++k)
                to[k] += std::norm(lines[(lowest + k) % rows]) * flattening[k] - 1;
            ++d_counts[bin - d_first_bin];
        }
}

std::pair<double, double> fine_spectrum::quantiles(double low, double high) const
{
    const auto [first, last] =
        quantiles_of(d_excess, low, high, std::sqrt(static_cast<float>(d_segments)));
    return { d_first_bin + (first - 0.5) / steps, d_first_bin + (last - 0.5) / steps };
}

double fine_spectrum::peak() const
{
    Eigen::Index at = 0;
    d_excess.maxCoeff(&at);
    const band line = band{ static_cast<int>(at), static_cast<int>(at) + 1 }.widened(line_reach) &
                      band{ 0, static_cast<int>(d_excess.size()) };
    double moment = 0;
    double sum = 1e-30;
    for (int k = line.begin; k < line.end; ++k) {
        moment += k * std::max<double>(d_excess[k], 0);
        sum += std::max(d_excess[k], 0.F);
    }
    return d_first_bin + moment / sum / steps;
}

bool fine_spectrum::is_line() const
{
    constexpr double least_modulation = 0.02; // of the power. Speech on an AM carrier has more.
    if (d_segments == 0)
        return false;
    const auto at = static_cast<int>(std::lround((peak() - d_first_bin) * steps));
    const band line =
        band{ at, at + 1 }.widened(line_reach) & band{ 0, static_cast<int>(d_excess.size()) };
    const double inside = d_excess.segment(line.begin, line.size()).sum();
    // The window alone gives a line the variance 1/3, in steps.
    const double centre = (peak() - d_first_bin) * steps;
    double spread = 0;
    for (int k = line.begin; k < line.end; ++k)
        spread += d_excess[k] * std::pow(k - centre, 2);
    if (spread > 0.6 * inside + 40 * std::sqrt(d_segments) + 0.5 * d_segments)
        return false;
    // The noise model's own error counts beside the chance.
    const double cells = steps * d_counts.sum();
    const double chance = 4 * std::sqrt(2.5 * cells) + 0.05 * cells;
    return d_excess.sum() - inside <= std::min(least_modulation * inside + chance, 2 * inside);
}

} // namespace gr::subspace::tiles
