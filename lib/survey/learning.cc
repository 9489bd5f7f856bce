// SPDX-License-Identifier: GPL-3.0-or-later
#include "common/dense.h"
#include "following.h"

namespace gr::subspace::tiles {
namespace {

//! The variances by which an entry of a signature may change from bin to bin, as echoes a
//! microsecond late make it, and from block to block.
constexpr float change_per_bin = 3e-5F;
constexpr float change_per_block = 3e-4F;

//! Kalman's smoother for a random walk over the bins. Each group's signature holds its measurement
//! times its certainty. So a strong signal has a signature for each bin, and a weak one for all.
void smooth_signatures(track& followed)
{
    const int n = followed.channels();
    const band bins = followed.reach;
    Eigen::ArrayXXf own(2 * n + 1, bins.size());
    for (int bin = bins.begin; bin < bins.end; ++bin) {
        const track_group& group = followed.group(bin / group_bins);
        float* const to = &own(0, bin - bins.begin);
        for (int k = 0; k < 2 * n; ++k)
            to[k] = floats(group.signature.data())[k * group_bins + bin % group_bins];
        to[2 * n] = group.certainty[bin % group_bins];
    }
    // However strong it is, the bins on its flanks must lean on its core, or an unknown signal in
    // them would capture their signatures. A narrow signal has hardly any change to follow.
    const float freedom = followed.core.size() <= fine_spectrum::most_bins ? 0.1F : 10;
    const float change = std::min(change_per_bin, freedom / own.row(2 * n).maxCoeff());
    Eigen::ArrayXXf smooth = own;
    Eigen::ArrayXf carried(own.rows());
    for (const bool upwards : { true, false }) {
        carried.setZero();
        for (int k = 0; k < bins.size(); ++k) {
            const int at = upwards ? k : bins.size() - 1 - k;
            smooth.col(at) += carried;
            const float kept = 1 / (1 + (carried[2 * n] + own(2 * n, at)) * change);
            carried = (carried + own.col(at)) * kept;
        }
    }
    for (int g = groups_of(bins).begin; g < groups_of(bins).end; ++g) {
        lane_vector& signature = followed.group(g).signature;
        for (int lane = 0; lane < group_bins; ++lane) {
            const float* const from = &smooth(0, bins.nearest(g * group_bins + lane) - bins.begin);
            for (int k = 0; k < 2 * n; ++k)
                floats(signature.data())[k * group_bins + lane] = from[k] / from[2 * n];
        }
        normalise(signature.data(), n);
    }
}

void add_signature_sums(air& heard, track& followed, period rows)
{
    constexpr double memory_s = 2; // after which a moving transmitter's old bearing has faded
    const int n = followed.channels();
    const box area{ followed.core, rows };
    const std::size_t size = static_cast<std::size_t>(n) * n;
    // `clear` is the part of all three sums that comes from tiles with no nulls.
    std::vector<lanes> sums(4 * size, lanes::Zero());
    lanes* const clear = sums.data();
    lanes* const seen = clear + size;
    lanes* const visible = seen + size;
    lanes* const assumed = visible + size;
    bool overlapped = false;
    lane_vector x;
    for (int g = groups_of(area.bins).begin; g < groups_of(area.bins).end; ++g) {
        const track_group& group = followed.group(g);
        heard.for_each_stretch(
            g, area, view_of(followed, g), [&](period part, const null_set& nulls) {
                const lanes weight =
                    group.power.max(0.F) * mask_of(area.bins, g) * static_cast<float>(part.size());
                add_outer(group.signature.data(), n, weight, nulls.empty() ? clear : assumed);
                if (nulls.empty())
                    return;
                overlapped = true;
                x = group.signature;
                nulls.apply(x.data());
                const lanes left = squared_length(x.data(), n);
                nulls.apply_adjoint(x.data());
                add_outer(x.data(), n, weight, seen);
                for (int i = 0; i < n; ++i) {
                    x.assign(n, {});
                    x[i].re.setOnes();
                    nulls.apply_adjoint(x.data());
                    add_outer(x.data(), n, weight * left, visible);
                }
            });
    }
    const auto total = [&](const lanes* matrix) {
        return unpacked(n, [&](int k) { return matrix[k].sum(); });
    };
    const double kept = std::exp(-static_cast<double>(rows.size()) /
                                 static_cast<double>(heard.plane.rows_in(memory_s)));
    const cmatrix alone = total(clear);
    signature_sums& all = followed.sums;
    all.snapshots = kept * all.snapshots + snapshots_in(area);
    all.assumed = kept * all.assumed + alone;
    all.seen = kept * all.seen + alone;
    all.visible *= kept;
    all.visible.diagonal().array() += alone.trace();
    // A signature is learnt in one block, and the next shows whether another signal was hidden in
    // it.
    if (alone.trace().real() > 0.3 * (alone + total(assumed)).trace().real() &&
        followed.settled_from <= heard.block.end)
        followed.heard_alone = true;
    if (overlapped) {
        all.assumed += total(assumed);
        all.seen += total(seen);
        all.visible += total(visible);
    }
}

} // namespace

void learn(air& heard, track& followed, period rows, bool commit)
{
    const int n = followed.channels();
    const box area{ followed.reach, rows };
    const auto count = static_cast<float>(rows.size());
    const auto level = static_cast<float>(followed.level());
    const float certainty_per_power = 0.5F * level / (1 + level);
    // The old power counts as so many rows, and for a little where nulls hide the signal.
    const auto remembered = static_cast<float>(
        std::min(followed.measured_rows, heard.plane.block_rows * (0.25 + 1.0 / level)));
    const float fallback = 1e-3F * count;
    const float peak_kept = followed.fresh ? 0 : std::exp2(-count / heard.plane.block_rows / 2);

    for (int g = groups_of(area.bins).begin; g < groups_of(area.bins).end; ++g) {
        track_group& group = followed.group(g);
        // A carrier that keeps in step would pull the signature by its amplitude, not its power.
        viewpoint view = view_of(followed, g);
        view.negligible /= 10;
        const beam_measure sums = measure(heard, g, area, group.signature, view, false);
        const lanes inside = mask_of(area.bins, g);
        const lanes weight = sums.weight + fallback;
        const lanes power = inside * (sums.weighted + fallback * group.power) / weight;
        group.power = (power * weight + remembered * group.power) / (weight + remembered);
        group.peak = inside * (peak_kept * group.peak).max(sums.peak).max(4 * group.power);
        if (commit)
            group.energy += power * count;

        const lanes prior = group.certainty / (1 + group.certainty * change_per_block) + 1e-3F;
        const lanes old_weight = prior + certainty_per_power * sums.excess;
        for (int i = 0; i < n; ++i) {
            group.signature[i] = group.signature[i] * old_weight;
            group.signature[i] += sums.correction[i] * lanes::Constant(certainty_per_power);
        }
        group.certainty = old_weight.max(prior);
    }
    smooth_signatures(followed);
    followed.find_core();
    if (!commit) {
        for (int g = groups_of(area.bins).begin; g < groups_of(area.bins).end; ++g)
            followed.group(g).certainty.setZero();
        return;
    }
    followed.measured_rows += count;
    followed.measured_until = rows.end;
    if (followed.kind == role::transmission)
        add_signature_sums(heard, followed, rows);
}

void find_turning(air& heard, track& followed)
{
    const period rows = followed.rows & heard.window;
    const int g = followed.strongest_bin() / group_bins;
    const band bins = followed.core & bins_of(g);
    if (rows.size() < grid::slice_rows)
        return;
    const cvector signature = followed.signature_at(bins.middle());
    const lanes inside = mask_of(bins, g);
    std::array<cvector, 2> halves{ signature, signature };
    double error = signature_tolerance;
    for (int k = 0; k < 2; ++k) {
        const box half{ bins, k == 0 ? period{ rows.begin, rows.middle() }
                                     : period{ rows.middle(), rows.end } };
        const beam_measure sums =
            measure(heard, g, half, followed.group(g).signature, view_of(followed, g), false);
        const double energy = std::max((sums.excess * inside).sum(), 1.F);
        for (int i = 0; i < signature.size(); ++i)
            halves[k][i] += (sums.correction[i] * inside).sum() / energy;
        const double level = energy / static_cast<double>(bins.size() * half.rows.size());
        error += 2 * (followed.channels() - 1) * (1 + 1 / level) / (level * snapshots_in(half));
    }
    followed.turning = 1 - likeness(halves[0], halves[1]);
    followed.turning_error = error;
}

// The bank's window spreads an edge over a row. It lies at the outer side of a row that has the
// whole power, and near the inner side of one that has a tenth. Erring outwards loses no samples.
void find_margins(air& heard, track& followed)
{
    constexpr double widest = 0.8;
    followed.margins = {};
    if (!followed.is_brief() || followed.core.size() < group_bins || followed.rows.size() < 3 ||
        !((followed.rows & heard.window) == followed.rows))
        return;
    const band bins =
        followed.core &
        band{ followed.core.middle(), followed.core.middle() }.widened(4 * group_bins);
    const Eigen::ArrayXf powers =
        (beam_cells(heard, followed, { bins, followed.rows }).cwiseAbs2().colwise().mean().array() -
         1)
            .max(1e-3F);
    const auto margin = [&](Eigen::Index edge, Eigen::Index inner) {
        return widest * std::max(1 - powers[edge] / powers[inner], 0.F);
    };
    followed.margins = { margin(0, 1), margin(powers.size() - 1, powers.size() - 2) };
}

void add_fine_spectrum(air& heard, track& followed, period rows)
{
    // After this many segments, a sample of the blocks will do. A spur needs fewer.
    constexpr int plenty = 256;
    const box area{ followed.core.widened(2) & followed.reach, rows };
    const bool skipped = followed.kind != role::transmission ||
                         (followed.fine.segments() > (followed.announced ? plenty : plenty / 8) &&
                          heard.block.end / heard.plane.block_rows % 4 != 0);
    if (!skipped && area.bins.size() <= fine_spectrum::most_bins &&
        rows.size() >= fine_spectrum::rows)
        followed.fine.add(beam_cells(heard, followed, area), area.bins, heard.plane.hop());
}

} // namespace gr::subspace::tiles
