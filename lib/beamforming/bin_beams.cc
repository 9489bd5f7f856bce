// SPDX-License-Identifier: GPL-3.0-or-later
#include "bin_beams.h"

#include "common/dense.h"

namespace gr::subspace {
namespace {

constexpr int spectra_before =
    synthesis_bank::delay_hops - 1; // reach into a stretch, as do those after
constexpr double memory_spectra = 256;
constexpr double loading_share = 0.3; // c
constexpr int nulling_rounds = 3;
constexpr double self_nulling = 0.1; // of a source's power, at a mismatch of -18 dB

// Where the window's weights leave half as much again in one bin of four, they are not good enough.
constexpr double clear_gain = 1.5;
constexpr int bins_for_each_gain = 4;

int spectra_over(int count, int hop) { return (count + hop - 1) / hop + 2 * spectra_before + 1; }

double output_power(const cmatrix& lower, const cvector& weights)
{
    double power = 0;
    for (Eigen::Index i = 0; i < weights.size(); ++i) {
        cdouble row = 0.5 * lower(i, i).real() * weights(i);
        for (Eigen::Index j = 0; j < i; ++j)
            row += lower(i, j) * weights(j);
        power += 2 * (weights(i).real() * row.real() + weights(i).imag() * row.imag());
    }
    return power;
}

} // namespace

bin_beams::bin_beams(int channels, int bins, int longest_stretch)
    : d_block(channels, bins, spectra_over(longest_stretch, bins / 2)), d_synthesis(bins),
      d_hop(bins / 2)
{
}

void bin_beams::analyse(const held_samples& samples)
{
    d_count = samples.count;
    const std::int64_t hop = d_block.hop();
    for (int slot = 0; slot < spectra_over(d_count, d_block.hop()); ++slot)
        d_block.analyse(samples.input, samples.start + (slot - spectra_before) * hop, slot);
}

void bin_beams::learn(const held_samples& samples, int own_count)
{
    if (samples.start + own_count == d_learnt_until) // another port has asked
        return;
    const int spectra = own_count / d_block.hop() + 1;
    const double memory = samples.start == d_learnt_until ? std::exp(-spectra / memory_spectra) : 0;
    d_block.correlate(spectra_before, spectra, static_cast<float>(memory));
    d_block.leave_out_dc(spectra_before, spectra);
    d_snapshots = memory * d_snapshots + spectra / 2.0;
    d_learnt_until = samples.start + own_count;
}

void bin_beams::covariance_for(const cvector& fixed, int bin, cmatrix& lower) const
{
    d_block.covariance(bin, lower);
    const double usual =
        lower.diagonal().real().cwiseProduct(fixed.cwiseAbs2()).sum() / fixed.squaredNorm();
    for (Eigen::Index c = 0; c < fixed.size(); ++c)
        if (fixed(c) == cdouble()) {
            lower.row(c).setZero();
            lower.col(c).setZero();
            lower(c, c) = usual;
        }
}

cvector bin_beams::signature_behind(const cvector& fixed, const std::vector<cmatrix>& inverses,
                                    const rvector& powers) const
{
    // No bin counts for more than those that hold the top quarter of the power, or a spur would
    // win.
    rvector sorted = powers;
    std::sort(sorted.begin(), sorted.end(), std::greater<>());
    Eigen::Index top = 0;
    for (double left = sorted.sum() / 4; top + 1 < sorted.size() && (left -= sorted(top)) > 0;)
        ++top;

    cmatrix sum = cmatrix::Zero(fixed.size(), fixed.size());
    for (int bin = 0; bin < bins(); ++bin) {
        const double share = std::min(powers(bin) / sorted(top), 1.0);
        as_reals(sum) += share * share * share * sorted(top) * as_reals(inverses[bin]);
        sum.diagonal().array() += loading_share * share * share / static_cast<double>(fixed.size());
    }
    cvector signature;
    least_power_weights(sum, 0, fixed, signature);
    return signature;
}

bool bin_beams::null_in_bins(const cvector& fixed, bool weakest, sample_matrix& weights)
{
    const Eigen::Index n = fixed.size();
    d_covariances.resize(bins());
    d_inverses.resize(bins());
    cmatrix factor, root(n, n);
    rvector before(bins());
    for (int bin = 0; bin < bins(); ++bin) {
        covariance_for(fixed, bin, d_covariances[bin]);
        before(bin) = std::max(output_power(d_covariances[bin], fixed), 0.0);
        d_inverses[bin].setZero(n, n);
        if (!factor_loaded(factor = d_covariances[bin], 0))
            continue;
        whiten_rows(root.setIdentity(), factor);
        add_product(d_inverses[bin], root, root, operand::adjoint);
    }
    if (!std::isnormal(before.sum()))
        return false;

    weights.resize(n, bins());
    rvector after = before, own_powers(bins());
    cvector own;
    for (int round = 0; round < nulling_rounds; ++round) {
        const cvector signature = signature_behind(fixed, d_inverses, after);
        const double loading = loading_share * signature.squaredNorm();
        for (int bin = 0; bin < bins(); ++bin) {
            least_power_weights(factor = d_covariances[bin], loading * after(bin), signature, own);
            const double power = own_powers(bin) = output_power(d_covariances[bin], own);
            after(bin) = power > 0 ? std::min(power, before(bin)) : before(bin);
            weights.col(bin) = own.cast<sample>();
        }
    }

    // A fit to K snapshots takes 1 / K of the source with it, and more of a steady carrier. That
    // looks like a gain, so it is the other bins that must show interference worth as much.
    const double chance = 1 - self_nulling - static_cast<double>(n - 1) / d_snapshots;
    rvector removed = chance * before - after;
    const auto gains = (clear_gain * after.array() < chance * before.array()).count();
    const int upper_quartile = 3 * bins() / 4;
    std::nth_element(removed.begin(), removed.begin() + upper_quartile, removed.end());
    for (int bin = 0; bin < bins(); ++bin) {
        const bool worth_it = removed(upper_quartile) * d_snapshots > before(bin);
        // Where the source is most of the power, a slightly larger gain hides what was removed.
        const double most = (weakest ? clear_gain : chance) * before(bin);
        if (!(worth_it && own_powers(bin) > 0 && own_powers(bin) < most))
            weights.col(bin) = fixed.cast<sample>();
    }
    return gains * bins_for_each_gain >= bins();
}

void bin_beams::synthesise(const sample_matrix& weights, sample* out)
{
    const int hop = d_block.hop();
    d_synthesis.restart();
    for (int slot = 0; (slot - 2 * spectra_before - 1) * hop < d_count; ++slot) {

        d_synthesis.push(d_block.combine(slot, weights), d_hop.data());
        if (const int first = (slot - 2 * spectra_before - 1) * hop; first >= 0)
            std::copy_n(d_hop.data(), std::min(hop, d_count - first), out + first);
    }
}

} // namespace gr::subspace
