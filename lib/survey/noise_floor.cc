// SPDX-License-Identifier: GPL-3.0-or-later
#include "noise_floor.h"

#include "common/dense.h"
#include "waveforms/signal_subspace.h"

namespace gr::subspace::tiles {
namespace {

constexpr int pooled_blocks = 4;     // for each fit but the first
constexpr int longest_interval = 64; // blocks between fits
constexpr int most_stripes = 128;

int triangle_at(int i, int j) { return i * (i + 1) / 2 + j; }

//! a b^-1, for triangles.
triangle_field quotient(const triangle_field& a, const triangle_field& b, int n)
{
    triangle_field result(a.size());
    for (std::size_t at = 0; at < a.size(); at += triangle_at(n, 0))
        for (int i = 0; i < n; ++i)
            for (int j = i; j >= 0; --j) {
                complex_lanes rest = a[at + triangle_at(i, j)];
                for (int k = j + 1; k <= i; ++k)
                    rest -= result[at + triangle_at(i, k)] * b[at + triangle_at(k, j)];
                result[at + triangle_at(i, j)] = rest * b[at + triangle_at(j, j)].re.inverse();
            }
    return result;
}

lanes trace_of(const lanes* matrix, int n)
{
    lanes sum = lanes::Zero();
    for (int i = 0; i < n; ++i)
        sum += matrix[i * n + i];
    return sum;
}

} // namespace

noise_floor::noise_floor(const grid& plane, cmatrix sky, double power)
    : d_grid(plane), d_sky(std::move(sky)),
      d_whitener(static_cast<std::size_t>(plane.groups()) * triangle_at(plane.channels, 0))
{
    const int n = plane.channels;
    for (int group = 0; group < plane.groups(); ++group)
        for (int i = 0; i < n; ++i)
            d_whitener[group * triangle_at(n, 0) + triangle_at(i, i)].re.setConstant(
                power > 0 ? static_cast<float>(1 / std::sqrt(power)) : 1);
}

cmatrix noise_floor::root(int bin) const
{
    const int n = d_grid.channels;
    const complex_lanes* const whitener = &d_whitener[bin / group_bins * triangle_at(n, 0)];
    cmatrix factor = cmatrix::Zero(n, n);
    for (int i = 0; i < n; ++i)
        for (int j = 0; j <= i; ++j)
            factor(i, j) = whitener[triangle_at(i, j)].at(bin % group_bins);
    return inverse_root(factor).adjoint();
}

// A low quantile of each channel's power over the bins: it moves with the gain, and hardly with the
// signals.
rvector noise_floor::levels(const covariance_field& sums, double scale) const
{
    const int n = d_grid.channels;
    constexpr int fewest_stripes = 64; // so that some lie between the signals
    const int width = std::clamp(d_grid.bins / fewest_stripes, 2, group_bins);
    return rvector::NullaryExpr(n, [&](Eigen::Index i) {
        std::vector<float> powers;
        powers.reserve(d_grid.bins / width);
        for (int bin = 0; bin < d_grid.bins; bin += width)
            powers.push_back(
                sums[(bin / group_bins * n + i) * n + i].segment(bin % group_bins, width).mean());
        return 1e-3 + scale * quantile_of(std::move(powers), 0.25);
    });
}

bool noise_floor::is_silent(const cell_store& cells, period rows) const
{
    for (row at = rows.begin; at < rows.end; at = (at / grid::slice_rows + 1) * grid::slice_rows)
        if (trace_of(cells.slice_sums(d_grid.groups() / 3, at), d_grid.channels).sum() > 0)
            return false;
    return true;
}

// The mean over the slices in which a bin was as quiet as usual, which leaves out bursts and
// pulses.
covariance_field noise_floor::quiet_covariances(const cell_store& cells, period rows) const
{
    const int n = d_grid.channels;
    std::vector<period> slices;
    for (row first = rows.begin; first < rows.end; first = slices.back().end)
        slices.push_back(rows & period{ first, (first / grid::slice_rows + 1) * grid::slice_rows });

    const auto silent = [&](period slice) { return is_silent(cells, slice); };
    slices.erase(std::remove_if(slices.begin(), slices.end(), silent), slices.end());

    covariance_field quiet(static_cast<std::size_t>(d_grid.groups()) * n * n, lanes::Zero());
    std::vector<lanes> powers(slices.size());
    for (int group = 0; group < d_grid.groups(); ++group) {
        for (std::size_t s = 0; s < slices.size(); ++s)
            powers[s] = trace_of(cells.slice_sums(group, slices[s].begin), n) /
                        static_cast<float>(slices[s].size());
        std::vector<lanes> sorted = powers;
        for (std::size_t i = 1; i < sorted.size(); ++i)
            for (std::size_t j = i; j > 0; --j)
                std::tie(sorted[j - 1], sorted[j]) = std::pair<lanes, lanes>(
                    sorted[j - 1].min(sorted[j]), sorted[j - 1].max(sorted[j]));
        const auto spread =
            static_cast<float>(1 / std::sqrt(n * snapshots_in(1, grid::slice_rows)));
        const lanes limit = sorted[(sorted.size() - 1) / 2] * (1 + 6 * spread);

        lanes* const sum = &quiet[static_cast<std::size_t>(group) * n * n];
        lanes count = lanes::Zero();
        for (std::size_t s = 0; s < slices.size(); ++s) {
            const lanes kept = (powers[s] <= limit).cast<float>();
            const lanes* const slice = cells.slice_sums(group, slices[s].begin);
            for (int k = 0; k < n * n; ++k)
                sum[k] += kept * slice[k];
            count += kept * static_cast<float>(slices[s].size());
        }
        for (int k = 0; k < n * n; ++k)
            sum[k] /= count.max(1.F);
    }
    return quiet;
}

stripe_covariances noise_floor::pooled_stripes() const
{
    constexpr int snapshots_per_channel = 24;
    constexpr int fewest_stripes = 8;
    const int n = d_grid.channels;
    const auto rows = static_cast<double>(d_pooled_rows);
    int width = std::max(1, d_grid.bins / most_stripes);
    while (snapshots_in(width, rows) < snapshots_per_channel * n &&
           width * fewest_stripes < d_grid.bins)
        width *= 2;

    stripe_covariances stripes{ {}, snapshots_in(width, rows) };
    for (int first = 0; first < d_grid.bins; first += width) {
        const band bins{ first, first + width };
        cmatrix sum = cmatrix::Zero(n, n);
        for (int group = groups_of(bins).begin; group < groups_of(bins).end; ++group)
            sum +=
                pooled(&d_pool[static_cast<std::size_t>(group) * n * n], n, mask_of(bins, group));
        stripes.matrices.emplace_back(sum / (width * d_pooled_blocks));
    }
    return stripes;
}

triangle_field noise_floor::refit(stripe_covariances stripes)
{
    // The shape may follow the ripple of the filters, but not a voice channel.
    constexpr double least_reach_hz = 20e3;
    const int n = d_grid.channels;
    const auto count = static_cast<int>(stripes.matrices.size());
    const int width = d_grid.bins / count;
    for (int s = 0; s < count; ++s) {
        const cmatrix colour = root(s * width + width / 2);
        stripes.matrices[s] =
            product(product(colour, stripes.matrices[s]), colour, operand::adjoint);
    }
    const double share = std::clamp(least_reach_hz / d_grid.sample_rate, 1.0 / 32, 0.5);
    const int reach = std::max(2, static_cast<int>(share * count));
    // A shape is the mean of about half of the stripes in reach. From M snapshots, its eigenvalues
    // stray by (1 + sqrt(n / M))^2. However many there are, some ripple is left.
    constexpr double ripple = 1.06;
    const double snapshots = stripes.snapshots * std::min(2 * reach + 1, count) / 2;
    d_tolerance = std::max(ripple, noise_edge(n, snapshots));
    std::vector<cmatrix> whiteners = fit_noise(std::move(stripes), reach, d_sky);
    for (cmatrix& matrix : whiteners)
        matrix = cholesky(matrix) ? cmatrix(inverse_root(matrix).adjoint())
                                  : cmatrix(cmatrix::Identity(n, n));

    triangle_field fitted(d_whitener.size());
    for (int bin = 0; bin < d_grid.bins; ++bin) {
        const double place = std::clamp((bin + 0.5) / width - 0.5, 0.0, count - 1.0);
        const int below = std::min(static_cast<int>(place), count - 2);
        const double above = place - below;
        for (int i = 0; i < n; ++i)
            for (int j = 0; j <= i; ++j)
                fitted[bin / group_bins * triangle_at(n, 0) + triangle_at(i, j)].set(
                    bin % group_bins,
                    (1 - above) * whiteners[below](i, j) + above * whiteners[below + 1](i, j));
    }
    std::swap(fitted, d_whitener);
    return quotient(d_whitener, fitted, n);
}

std::optional<triangle_field> noise_floor::update(cell_store& cells, period rows, period kept)
{
    const int n = d_grid.channels;
    const auto differs = [&](const rvector& now, row over) {
        const double chance = 1 / std::sqrt(snapshots_in(group_bins, static_cast<double>(over)));
        return (now.array() / d_usual_levels.array()).log().abs().maxCoeff() > 0.08 + 4 * chance;
    };
    // Zeros, as a source gives for lost samples, say nothing of the noise; nor does a block that
    // they reach into.
    const row early = std::min<row>(rows.begin + rows.size() / 4, rows.end - 1);
    if (is_silent(cells, { early, early + 1 }) || is_silent(cells, { rows.end - 1, rows.end }))
        return std::nullopt;
    const std::int64_t block = d_blocks++;
    bool changed = false;
    if (block > 0 && rows.size() > grid::slice_rows) {
        const lanes* const last = cells.slice_sums(0, rows.end - grid::slice_rows);
        const covariance_field slice(last,
                                     last + static_cast<std::ptrdiff_t>(d_grid.groups()) * n * n);
        changed = differs(levels(slice, 1.0 / grid::slice_rows), grid::slice_rows);
    }
    if (!changed && block + pooled_blocks <= d_next_fit)
        return std::nullopt;

    covariance_field quiet = quiet_covariances(cells, rows);
    const rvector now = levels(quiet, 1);
    changed = block > 0 && rows.size() > grid::slice_rows && differs(now, rows.size());
    if (changed || d_pooled_blocks == 0 || block + pooled_blocks <= d_next_fit + 1) {
        d_pool = std::move(quiet);
        d_pooled_blocks = 0;
        d_pooled_rows = 0;
    } else {
        for (std::size_t k = 0; k < quiet.size(); ++k)
            d_pool[k] += quiet[k];
    }
    ++d_pooled_blocks;
    d_pooled_rows += rows.size();
    if (!changed && block < d_next_fit)
        return std::nullopt;

    d_next_fit =
        block + (changed ? pooled_blocks
                         : std::clamp<std::int64_t>(4 * block, pooled_blocks, longest_interval));
    stripe_covariances stripes = pooled_stripes();
    d_pooled_blocks = 0;
    if (block > 0 && shows_wide_emitter(stripes)) {
        d_usual_levels = now;
        return std::nullopt;
    }
    triangle_field change = refit(std::move(stripes));
    cells.transform(kept, change);
    cells.recount(rows);
    d_usual_levels = levels(quiet_covariances(cells, rows), 1);
    // The fit has made up such a channel's noise, so its cells have next to none.
    d_live = (d_usual_levels.array() > 0.02 * d_usual_levels.maxCoeff()).cast<double>();
    if (d_live.sum() < 2)
        d_live.setOnes();
    return change;
}

} // namespace gr::subspace::tiles
