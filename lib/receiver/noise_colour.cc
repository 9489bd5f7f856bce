// SPDX-License-Identifier: GPL-3.0-or-later
#include "noise_colour.h"

#include "common/hermitian_eigen.h"

#include <algorithm>
#include <array>

namespace gr::subspace {
namespace {

//! Clips and scales a run to unit power, so that impulses and gain steps do not rule the sums.
void level_run(sample* run, Eigen::Index length)
{
    std::array<float, 15> picks{};
    for (std::size_t i = 0; i < picks.size(); ++i)
        picks[i] = std::norm(run[i * length / picks.size()]);
    std::nth_element(picks.begin(), picks.begin() + picks.size() / 2, picks.end());
    const float ceiling = 8 * picks[picks.size() / 2];
    float energy = 0;
    for (Eigen::Index t = 0; t < length; ++t) {
        const float power = run[t].real() * run[t].real() + run[t].imag() * run[t].imag();
        if (power > ceiling)
            run[t] *= std::sqrt(ceiling / power);
        energy += std::min(power, ceiling);
    }
    Eigen::Map<Eigen::VectorXcf>(run, length) *= energy > 0 ? 1 / std::sqrt(energy) : 0;
}

} // namespace

double noise_colour(const measured_window& window, const std::vector<int>& live,
                    const excerpt& samples)
{
    cmatrix typical = cmatrix::Zero(window.channels(), window.channels());
    for (const int index : window.usable)
        typical += window.frames[index].covariance * (1 / window.frames[index].power);
    const rvector unit = typical.diagonal()(live).real().cwiseSqrt().cwiseInverse();
    const hermitian_eigen coherence(unit.asDiagonal() * typical(live, live) * unit.asDiagonal());
    const Eigen::Index weakest = unit.size() - 1;
    if (coherence.values()(weakest) < 1e-9 || window.samples.length < live.size() * 4)
        return 1; // no noise to measure

    cmatrix weights = cmatrix::Zero(1, window.channels());
    weights(0, live) = coherence.vectors().col(weakest).cwiseProduct(unit).adjoint() /
                       std::sqrt(window.pooled.diagonal().real().sum());
    sample_matrix beam = samples.beams(weights);
    const Eigen::Index run = std::max<Eigen::Index>(samples.run_length(), 64);
    for (Eigen::Index start = 0; start < beam.cols(); start += run)
        level_run(beam.data() + start, std::min(run, beam.cols() - start));

    const double power = lag_product(beam.row(0), beam.row(0), 0).real();
    const auto length = static_cast<double>(beam.cols());
    const double longest_lag = std::min({ 128.0, window.frame_length() / 2, length / 8 });
    double colour = 1;
    for (int lag = 1, last_seen = 0; power > 0 && lag <= longest_lag && lag <= 2 * last_seen + 4;
         ++lag) {
        const double correlation = std::norm(lag_product(beam.row(0), beam.row(0), lag) / power);
        const double by_chance = colour / length;
        if (correlation > 6 * by_chance)
            last_seen = lag;
        colour += 2 * (correlation - by_chance);
    }
    return std::max(colour, 1.0);
}

} // namespace gr::subspace
