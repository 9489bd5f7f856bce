// SPDX-License-Identifier: GPL-3.0-or-later
#include "quiet_beams.h"

#include "array/fourier.h"
#include "rough_median.h"

#include <algorithm>
#include <array>

namespace gr::subspace {

double noise_colour(const waveform& beam, Eigen::Index run)
{
    constexpr float impulse_level = 12; // of the median power
    Eigen::RowVectorXcf level = beam.head(std::min<Eigen::Index>(beam.size(), 4096));
    run = std::max<Eigen::Index>(run, 256);
    for (Eigen::Index start = 0; start < level.size(); start += run) {
        auto part = level.segment(start, std::min(run, level.size() - start));
        const float median =
            rough_median<16>(part.size(), [&](Eigen::Index t) { return std::norm(part(t)); });
        const float gain = median > 0 ? 1 / std::sqrt(median) : 0;
        auto* const x = reinterpret_cast<float*>(part.data());
        for (Eigen::Index t = 0; t < 2 * part.size(); t += 2) {
            const float kept =
                x[t] * x[t] + x[t + 1] * x[t + 1] < impulse_level * median ? gain : 0;
            x[t] *= kept;
            x[t + 1] *= kept;
        }
    }
    return samples_per_snapshot(level);
}

double hidden_emitters(const sample_matrix& weakest, bool both_noise)
{
    constexpr double by_flaws = 0.04; // unequal filters, spurs and faint ghosts stay under this
    constexpr double chance_margin = 16;
    constexpr std::array lags{ 1, 3, 8, 21 };
    const Eigen::Index length = std::min<Eigen::Index>(weakest.cols(), 2048);
    const auto next = weakest.row(0).segment((weakest.cols() - length) / 2, length);
    const auto last = weakest.row(1).segment((weakest.cols() - length) / 2, length);
    const double next_power = power_of(next);
    const double last_power = power_of(last);
    if (!(next_power * last_power > 0))
        return 0;

    double departure = 0;
    for (const int lag : lags) {
        departure +=
            (std::norm(lag_product(next, last, lag)) + std::norm(lag_product(last, next, lag))) /
            (next_power * last_power);
        if (both_noise)
            departure += std::norm(lag_product(next, next, lag) / next_power -
                                   lag_product(last, last, lag) / last_power) /
                         2;
    }
    // A receiver's noise is one band, so its width shows at lag 1: 1 - rho^2 = (pi / colour)^2 / 3.
    const double colour =
        pi / std::sqrt(3 * (1 - std::norm(lag_product(last, last, 1) / last_power)));
    return departure / lags.size() /
           (by_flaws + chance_margin * colour / static_cast<double>(length));
}

double spectral_floor(const waveform& beam)
{
    constexpr int bins = 128;
    constexpr float stop_band = 1e-4F; // of the mean
    const Eigen::ArrayXf hann =
        Eigen::ArrayXf::LinSpaced(bins, 0, static_cast<float>(pi)).sin().square();
    const fourier_plan transform(bins);
    aligned_samples piece(bins);
    aligned_samples spectrum(bins);
    Eigen::ArrayXf powers = Eigen::ArrayXf::Zero(bins);
    for (Eigen::Index start = 0; start + bins <= beam.size(); start += bins) {
        Eigen::ArrayXcf::Map(piece.data(), bins) =
            beam.segment(start, bins).transpose().array() * hann;
        transform(piece.data(), spectrum.data());
        powers += Eigen::ArrayXcf::Map(spectrum.data(), bins).abs2();
    }
    std::sort(powers.begin(), powers.end());
    const auto stopped = (powers < stop_band * powers.mean()).count();
    return powers((stopped + bins) / 2) / powers.mean();
}

} // namespace gr::subspace
