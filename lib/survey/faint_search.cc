// SPDX-License-Identifier: GPL-3.0-or-later
#include "faint_search.h"

#include "common/hermitian_eigen.h"
#include "growth.h"

namespace gr::subspace::tiles {
namespace {

constexpr double epoch_seconds = 0.04;
constexpr int long_look = 9; // epochs
constexpr int short_look = 3;
constexpr int kept_epochs = long_look + 2; // so that a beginning can be seen as one
constexpr int widest_stripe = 128;
constexpr double faint_quantile = 5; // noise passes once in 10^9 stripes, of which an hour has 10^8

//! c, such that v^H R v less R's mean eigenvalue is c . (R packed). The noise's level drops out.
Eigen::VectorXf contrast_along(const cvector& v)
{
    const Eigen::Index n = v.size();
    Eigen::VectorXd c(n * n);
    for (Eigen::Index i = 0; i < n; ++i) {
        c[i * n + i] = std::norm(v[i]) - 1.0 / static_cast<double>(n);
        for (Eigen::Index j = 0; j < i; ++j) {
            c[i * n + j] = 2 * (v[i] * std::conj(v[j])).real();
            c[j * n + i] = 2 * (v[i] * std::conj(v[j])).imag();
        }
    }
    return (c * static_cast<double>(n) / static_cast<double>(n - 1)).cast<float>();
}

} // namespace

faint_search::faint_search(const grid& plane)
    : d_grid(plane), d_epoch_rows(plane.rows_in(epoch_seconds))
{
}

row faint_search::memory() const { return kept_epochs * (d_epoch_rows + d_grid.block_rows); }

void faint_search::forget(band bins)
{
    bins = bins & d_grid.all_bins();
    for (epoch& past : d_epochs)
        past.cells.middleRows(bins.begin, bins.size()).setZero();
}

// Each epoch was whitened as well as was known at its time, so only the signatures in them turn.
void faint_search::transform(const triangle_field& change)
{
    constexpr float largest_change = 0.2F;
    const int n = d_grid.channels;
    const complex_lanes* const middle = &change[d_grid.groups() / 3 * n * (n + 1) / 2];
    for (int i = 0; i < n; ++i)
        if (std::abs(middle[i * (i + 3) / 2].re[0] - 1) > largest_change)
            d_epochs.clear();
}

void faint_search::add_block(const air& heard, sums& to) const
{
    constexpr float harmless = 0.02F; // power that a pulse may add to a slice
    const int entries = d_grid.channels * d_grid.channels;
    std::vector<lanes> sum(entries + 1);
    for (int g = 0; g < d_grid.groups(); ++g) {
        std::fill(sum.begin(), sum.end(), lanes::Zero());
        for (row first = heard.block.begin; first < heard.block.end;) {
            const period slice =
                heard.block & period{ first, (first / grid::slice_rows + 1) * grid::slice_rows };
            lanes free = lanes::Ones();
            for (const track* known : heard.tracks_in(g))
                if (!known->gone && heard.nulled_rows(*known).meets(slice) &&
                    (!known->state.over ||
                     known->level() * known->rows.size() > harmless * grid::slice_rows))
                    free *= 1 - mask_of(known->reach.widened(1), g);
            const lanes* const from = heard.cells.slice_sums(g, first);
            for (int k = 0; k < entries && free.maxCoeff() > 0; ++k)
                sum[k] += free * from[k];
            sum[entries] += free * static_cast<float>(slice.size());
            first = slice.end;
        }
        for (int k = 0; k <= entries; ++k)
            to.col(k).segment<group_bins>(bins_of(g).begin) += sum[k];
    }
}

std::vector<faint_signal> faint_search::add(const air& heard, bool last)
{
    if (d_epochs.empty() || d_epochs.back().rows.size() >= d_epoch_rows) {
        epoch next{ heard.block, heard.noise_tolerance, {} };
        if (d_epochs.size() == kept_epochs) {
            next.cells = std::move(d_epochs.front().cells);
            d_epochs.pop_front();
        }
        next.cells.setZero(d_grid.bins, d_grid.channels * d_grid.channels + 1);
        d_epochs.push_back(std::move(next));
    }
    d_epochs.back().rows.end = heard.block.end;
    add_block(heard, d_epochs.back().cells);

    std::vector<faint_signal> found;
    d_since_search += d_epochs.back().rows.size() >= d_epoch_rows;
    if (d_since_search < 2 && !last)
        return found;
    d_since_search = 0;
    const auto held = static_cast<int>(d_epochs.size());
    d_stripes.setZero(d_grid.bins, d_epochs.back().cells.cols());
    int added = 0;
    for (const int look : { short_look, long_look }) {
        if (added == std::min(look, held))
            break;
        for (; added < std::min(look, held); ++added)
            d_stripes += d_epochs[held - 1 - added].cells;
        search(added, found);
    }
    return found;
}

// Noise leaves n^2 - 1 squares of variance 1 / snapshots in a covariance less its mean eigenvalue.
// That sum is cheap for all stripes, and leaves few whose eigenvalues are needed.
std::vector<band> faint_search::suspects()
{
    constexpr float sigmas = 3.5F;
    constexpr float model_error = 0.006F;
    const int n = d_grid.channels;
    const int entries = n * n;
    const auto squares = static_cast<float>(entries - 1);
    std::vector<std::pair<float, band>> ranked;
    d_pairs.resize(d_stripes.rows(), d_stripes.cols());
    const sums* from = &d_stripes;
    Eigen::ArrayXf power, trace;
    for (int step = 1, count = d_grid.bins; 2 * step <= widest_stripe && count > 2;
         step *= 2, count /= 2) {
        const auto pair = [&](int k) {
            return from->col(k).head(count - 1) + from->col(k).segment(1, count - 1);
        };
        power.setZero(count - 1);
        trace.setConstant(count - 1, 1e-9F);
        for (int k = 0; k < entries; ++k)
            if (k % (n + 1) == 0)
                trace += pair(k), power += pair(k).square();
            else
                power += 2 * pair(k).square();
        power = power * static_cast<float>(entries) / trace.square() - static_cast<float>(n);
        const auto per_cell = static_cast<float>(snapshots_in(2 * step, 1e6) / (2e6 * step));
        const Eigen::ArrayXf score =
            ((power - model_error) * pair(entries) * per_cell - squares) / std::sqrt(2 * squares);
        for (int k = 0; k < count - 1; ++k)
            if (score[k] > sigmas && pair(entries)[k] > 0)
                ranked.emplace_back(score[k], band{ k * step, (k + 2) * step });
        for (int k = 0; k <= entries; ++k) {
            const float* const in = &(*from)(0, k);
            float* const out = &d_pairs(0, k);
            for (int b = 0; b < count / 2; ++b)
                out[b] = in[2 * b] + in[2 * b + 1];
        }
        from = &d_pairs;
    }
    std::stable_sort(ranked.begin(), ranked.end(),
                     [](const auto& a, const auto& b) { return a.first > b.first; });
    constexpr std::size_t most_suspects = 64;
    std::vector<band> apart;
    for (const auto& [score, bins] : ranked)
        if (apart.size() < most_suspects &&
            std::none_of(apart.begin(), apart.end(), [at = bins](band b) { return b.meets(at); }))
            apart.push_back(bins);
    return apart;
}

void faint_search::search(int epochs, std::vector<faint_signal>& found)
{
    for (const band bins : suspects()) {
        faint_signal signal;
        if (!refine(bins, epochs, signal))
            continue;
        forget(signal.area.bins.widened(1));
        found.push_back(std::move(signal));
    }
}

cmatrix faint_search::covariance(band bins, band epochs, double& snapshots) const
{
    const int n = d_grid.channels;
    Eigen::ArrayXf sum = Eigen::ArrayXf::Zero(n * n + 1);
    for (int e = epochs.begin; e < epochs.end; ++e)
        sum += d_epochs[e].cells.middleRows(bins.begin, bins.size()).colwise().sum().transpose();
    const float cells = std::max(sum[n * n], 1.F);
    snapshots = snapshots_in(bins.size(), cells / static_cast<float>(bins.size()));
    return unpacked(n, [&](int k) { return sum[k] / cells; });
}

// The signature, the bins and the epochs in turn. Each bin or epoch belongs if it has half the
// power.
bool faint_search::refine(band bins, int epochs, faint_signal& found) const
{
    const auto held = static_cast<int>(d_epochs.size());
    const int entries = d_grid.channels * d_grid.channels;
    band times{ held - epochs, held };
    cmatrix sum;
    hermitian_eigen eigen;
    double snapshots = 0;
    double power = 0;
    const auto stands_out = [&](double as_if) {
        return has_dimension(sum, as_if, faint_quantile, d_epochs[times.middle()].noise_tolerance);
    };
    for (int round = 0;; ++round) {
        sum = covariance(bins, times, snapshots);
        eigen.compute(sum);
        power = eigen.values()[0] - eigen.values().tail(d_grid.channels - 1).mean();
        if (snapshots < 4 * d_grid.channels || !stands_out(2 * snapshots))
            return false;
        if (round == 3)
            break;
        const band around = bins.widened(2 * bins.size()) & d_grid.all_bins();
        const Eigen::VectorXf contrast = contrast_along(eigen.vectors().col(0));
        Eigen::ArrayXXd gains(around.size(), held);
        for (int e = 0; e < held; ++e) {
            const auto cells = d_epochs[e].cells.middleRows(around.begin, around.size());
            gains.col(e) = (cells.leftCols(entries).matrix().lazyProduct(contrast).array() -
                            static_cast<float>(power / 2) * cells.col(entries))
                               .cast<double>();
        }
        const band run =
            best_run(gains.middleCols(times.begin, times.size()).rowwise().sum().eval());
        times = best_run(gains.middleRows(run.begin, run.size()).colwise().sum().eval());
        bins = { around.begin + run.begin, around.begin + run.end };
        if (bins.empty() || times.empty())
            return false;
    }
    found = { { bins, d_epochs[times.begin].rows | d_epochs[times.end - 1].rows },
              eigen.vectors().col(0),
              power };
    return stands_out(snapshots);
}

} // namespace gr::subspace::tiles
