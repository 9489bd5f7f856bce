// SPDX-License-Identifier: GPL-3.0-or-later
#include "receiver_model.h"

#include "common/hermitian_eigen.h"
#include "common/loaded_inverse.h"
#include "counting/dimension_test.h"
#include "ghosts.h"
#include "noise_balance.h"
#include "noise_colour.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace gr::subspace {

linear_map::linear_map(cmatrix matrix) : d_matrix(std::move(matrix))
{
    for (int row = 0; row < rows(); ++row) {
        int first = 0;
        auto last = static_cast<int>(d_matrix.cols());
        while (first < last && d_matrix(row, first) == 0.0)
            ++first;
        while (first < last && d_matrix(row, last - 1) == 0.0)
            --last;
        d_first.push_back(first);
        d_last.push_back(last);
    }
}

simd::banded_map linear_map::banded() const
{
    return { reinterpret_cast<const double*>(d_matrix.data()), d_first.data(), d_last.data(),
             rows(), static_cast<int>(d_matrix.cols()) };
}

frame_grouping::frame_grouping(const measured_window& window, int dimensions, double colour,
                               bool mean_removed)
    : usable_frames(static_cast<int>(window.usable.size()))
{
    const double independent = window.frame_length() / colour;
    frame_snapshots = mean_removed ? std::max(independent - 1, independent / 2) : independent;
    const double wanted = 3.0 * dimensions + 12;
    groups = usable_frames / static_cast<int>(std::ceil(wanted / frame_snapshots));
    // A vote among so few costs more in sensitivity than it gives in robustness.
    if (groups < 4 && frame_snapshots < 16 * dimensions)
        groups = 1;
    const int frames_each = usable_frames / groups;
    snapshots = frame_snapshots * frames_each;
}

const cmatrix& frame_grouping::covariance(const measured_window& window, int group,
                                          cmatrix& storage) const
{
    const auto frame = [&](int m) -> const cmatrix& {
        return window.frames[window.usable[m]].covariance;
    };
    const int count = first(group + 1) - first(group);
    if (count == 1)
        return frame(first(group));
    storage = frame(first(group));
    for (int m = 1; m < count; ++m)
        storage += frame(first(group) + m);
    storage *= 1.0 / count;
    return storage;
}

namespace {

struct whitening {
    cmatrix forward;  //!< [dimensions, n]
    cmatrix backward; //!< [n, dimensions]
};

//! Spreads a whitening of the live channels over all n.
whitening over_all_channels(const cmatrix& forward, const cmatrix& backward,
                            const std::vector<int>& live, int n)
{
    whitening full{ cmatrix::Zero(forward.rows(), n), cmatrix::Zero(n, forward.rows()) };
    for (std::size_t k = 0; k < live.size(); ++k) {
        full.forward.col(live[k]) = forward.col(static_cast<Eigen::Index>(k));
        full.backward.row(live[k]) = backward.row(static_cast<Eigen::Index>(k));
    }
    return full;
}

whitening whiten_by_reference(const noise_reference& reference, const std::vector<int>& live)
{
    const hermitian_eigen noise(reference.sum(live, live));
    const rvector amplitudes = (noise.values() / noise.values()(0)).cwiseMax(1e-9).cwiseSqrt();
    return over_all_channels(amplitudes.cwiseInverse().asDiagonal() * noise.vectors().adjoint(),
                             noise.vectors() * amplitudes.asDiagonal(), live,
                             static_cast<int>(reference.sum.rows()));
}

//! Of `count` groups' covariances. Gain steps cancel in it, and a burst has only a bounded say.
cmatrix harmonic_mean(const measured_window& window, const frame_grouping& grouping, int count,
                      const std::vector<int>& live)
{
    if (count == 1)
        return window.pooled(live, live);
    cmatrix storage;
    cmatrix precision = cmatrix::Zero(live.size(), live.size());
    for (int k = 0; k < count; ++k) {
        const cmatrix inverse = loaded_inverse(
            grouping.covariance(window, k * grouping.groups / count, storage)(live, live));
        precision += inverse * (1 / std::max(inverse.trace().real(), 1e-300));
    }
    const cmatrix mean = loaded_inverse(precision);
    return mean(0, 0).real() > 0 ? mean : window.pooled(live, live);
}

whitening whiten_by_balance(const rvector& balance, const std::vector<int>& live, int n)
{
    const cvector amplitudes = balance.cwiseSqrt();
    return over_all_channels(amplitudes.cwiseInverse().asDiagonal(), amplitudes.asDiagonal(), live,
                             n);
}

//! Takes the ghosts' directions out of `white`, and adds their power to `noise`. Returns how many
//! emitters are left.
int fold_in_ghosts(const cmatrix& covariance, const excerpt& samples, double snapshots,
                   double tolerance, whitening& white, cmatrix& noise)
{
    noise = white.backward * white.backward.adjoint();
    const auto n = static_cast<int>(white.forward.rows());
    const hermitian_eigen pooled(cmatrix(white.forward * covariance) * white.forward.adjoint());
    // Lower than a frame's bound, since some frames would let in what lies just under that.
    const auto test = dimension_test::tracy_widom(n, snapshots, -1.8, std::sqrt(tolerance));
    const auto [count, statistic, floor] = test.apply(pooled.values().data());
    if (!may_hold_ghosts(pooled.values().head(count)))
        return count;

    const cmatrix weights = pooled.vectors().adjoint() * white.forward / std::sqrt(floor);
    const cmatrix mixtures =
        find_ghosts(samples.beams(weights.topRows(count)),
                    samples.beams(weights.row((count + n - 1) / 2)).row(0),
                    dimension_test::tracy_widom(n, snapshots, -0.6, tolerance).bound(count - 1));
    if (mixtures.cols() == 0)
        return count;

    const cmatrix ghosts = pooled.vectors().leftCols(count) * mixtures;
    const cmatrix at_antennas = white.backward * ghosts;
    const rvector excess = pooled.values().head(count).array() / floor - 1;
    const cmatrix power = mixtures.adjoint() * cmatrix(excess.asDiagonal() * mixtures);
    noise += cmatrix(at_antennas * power) * at_antennas.adjoint();

    const cmatrix others =
        hermitian_eigen(ghosts * ghosts.adjoint()).vectors().rightCols(n - ghosts.cols());
    white.forward = others.adjoint() * white.forward;
    white.backward = white.backward * others;
    return count - static_cast<int>(ghosts.cols());
}

} // namespace

receiver_model fit_receiver(const measured_window& window, bool mean_removed, double tolerance,
                            const noise_reference& reference, const receiver_model& earlier)
{
    receiver_model model;
    model.balance = earlier.balance;
    model.health = check_channels(window);
    const std::vector<int>& live = model.health.live;
    const auto dimensions = static_cast<int>(live.size());
    if (dimensions < 2)
        return model;

    const typical_frames typical(window);
    // Filters cannot be told from chance in fewer samples.
    const bool has_waveforms = window.samples.channels != nullptr && window.samples.length >= 256;
    std::optional<excerpt> samples;
    if (has_waveforms)
        model.colour = noise_colour(window, live, samples.emplace(window, typical));
    const frame_grouping grouping(window, dimensions, model.colour, mean_removed);
    const bool calibrated = reference.snapshots > 0;
    if (!calibrated) {
        const int count = std::min(grouping.groups, 16);
        const noise_balance balance =
            balance_noise(harmonic_mean(window, grouping, count, live), grouping.snapshots * count,
                          tolerance, model.balance);
        model.balance = balance.powers;
        model.crowded = balance.crowded;
    }
    whitening white = calibrated ? whiten_by_reference(reference, live)
                                 : whiten_by_balance(model.balance, live, window.channels());
    const double snapshots = std::min(grouping.snapshots, 64.0 * dimensions);
    model.noise = white.backward.lazyProduct(white.backward.adjoint());
    const int emitters =
        samples ? fold_in_ghosts(typical.pooled, *samples, snapshots, tolerance, white, model.noise)
                : 0;

    // With no dimension to spare, a ghost keeps the noise from being fitted, and unequal noise
    // keeps the ghost from being known. Noise that follows the channels' gains may untie them.
    if (!calibrated && emitters == dimensions - 1 && emitters > 1) {
        const rvector gains = typical.pooled.diagonal()(live).real();
        whitening other = whiten_by_balance(gains / gains.mean(), live, window.channels());
        cmatrix noise;
        if (fold_in_ghosts(typical.pooled, *samples, snapshots, tolerance, other, noise) <
                emitters &&
            other.forward.rows() < dimensions) {
            white = std::move(other);
            model.noise = std::move(noise);
        }
    }
    model.whitener = linear_map(std::move(white.forward));
    model.colourer = linear_map(std::move(white.backward));
    return model;
}

} // namespace gr::subspace
