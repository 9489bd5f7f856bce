// SPDX-License-Identifier: GPL-3.0-or-later
#include "suppressor.h"

#include "common/require.h"
#include "common/row_pointers.h"

#include <gnuradio/subspace/beamforming/suppress_samples.h>
#include <gnuradio/subspace/interruption.h>

namespace gr::subspace {
namespace {

constexpr int most_suppressed_channels = 64;
constexpr int fewest_suppressed_bins = 8;

//! Weights fitted to K spectra take 2 (n - 1) / K of the signal with them: this makes that 0.3 dB.
int spectra_for(int channels)
{
    return 32 * std::max(require_range("channels", channels, 2, most_suppressed_channels) - 1, 2);
}

int checked_bins(int channels, int bins)
{
    constexpr double most_values = 1 << 25; // in a block
    return require_range("bins", bins, fewest_suppressed_bins,
                         std::floor(most_values / channels / spectra_for(channels)));
}

double quantile(std::vector<double> values, double share)
{
    const auto place = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
    std::nth_element(values.begin(), place, values.end());
    return *place;
}

} // namespace

suppressor::suppressor(int channels, int bins, std::optional<int> reference)
    : d_spectra(spectra_for(channels)), d_given_reference(reference),
      d_block(channels, checked_bins(channels, bins), d_spectra), d_input(channels, 2 * bins),
      d_synthesis(bins), d_output_at((d_next - synthesis_bank::delay_hops) * d_block.hop()),
      d_weights(channels, bins), d_hop(d_block.hop())
{
    d_reference = require_range("reference", reference.value_or(0), 0, channels - 1);
}

void suppressor::push(const sample* const* in, std::size_t count, const handler& take)
{
    for (std::size_t done = 0; done < count;) {
        const std::int64_t missing = (d_next + d_spectra + 1) * d_block.hop() - d_input.end();
        const std::int64_t part = std::min(missing, static_cast<std::int64_t>(count - done));
        d_input.append(in, done, part);
        done += part;
        if (part == missing)
            run_block(d_spectra, take);
    }
}

void suppressor::finish(const handler& take)
{
    d_length = d_input.end();
    const int hop = d_block.hop();
    if (d_next < 0 && 2 * d_length < std::int64_t{ d_spectra } * hop &&
        d_block.bins() > fewest_suppressed_bins) {
        // Too short for one block: wider bins give more spectra.
        suppressor coarser(d_input.channels(), d_block.bins() / 2, d_given_reference);
        coarser.push(row_pointers(d_input.view(0, d_length)).data(), d_length, take);
        return coarser.finish(take);
    }
    while ((d_next - 2) * hop < d_length) {
        const std::int64_t left = (d_length + hop - 1) / hop + 2 - d_next;
        const auto spectra = static_cast<int>(std::min<std::int64_t>(left, d_spectra));
        d_input.append(nullptr, 0, (d_next + spectra + 1) * hop - d_input.end());
        run_block(spectra, take);
    }
    while (d_output_at < d_length)
        synthesise(nullptr, take);
}

// The slots that a last, short block leaves alone still hold the spectra before it.
void suppressor::run_block(int spectra, const handler& take)
{
    for (int slot = 0; slot < spectra; ++slot)
        d_block.analyse(d_input, d_next++ * d_block.hop(), slot);
    d_input.drop_before(d_next * d_block.hop() - d_block.bins());
    d_block.correlate(0, d_spectra);
    choose_reference();
    find_weights();
    for (int slot = 0; slot < spectra; ++slot)
        synthesise(d_block.combine(slot, d_weights), take);
}

// A deaf antenna has nothing to pass on. Another one costs a step of phase, so it stays otherwise.
void suppressor::choose_reference()
{
    constexpr double deaf_share = 0.01; // of the median channel's power; a fade is rarely deeper
    std::vector<double> powers(d_input.channels());
    for (int c = 0; c < d_input.channels(); ++c)
        powers[c] = d_block.power(c);
    const double median = quantile(powers, 0.5);
    if (!d_given_reference && powers[d_reference] < deaf_share * median)
        d_reference =
            static_cast<int>(std::find(powers.begin(), powers.end(), median) - powers.begin());
}

void suppressor::find_weights()
{
    const cvector reference = cvector::Unit(d_input.channels(), d_reference);
    std::vector<double> left(d_block.bins());
    cmatrix covariance;
    cvector weights;
    for (int bin = 0; bin < d_block.bins(); ++bin) {
        d_block.covariance(bin, covariance);
        left[bin] = least_power_weights(covariance, 0, reference, weights);
        d_weights.col(bin) = weights.cast<sample>();
    }
    // What no null removes, such as a spur on the reference alone, goes with its bin. The gain is
    // real, so it turns no phase, and falls with the power as a matched filter's does.
    constexpr double usual_share = 0.9; // of the bins; the rest may be a filter's whole passband
    constexpr double margin = 2;
    const double ceiling = margin * quantile(left, usual_share);
    for (int bin = 0; bin < d_block.bins(); ++bin)
        if (left[bin] > ceiling)
            d_weights.col(bin) *= static_cast<float>(ceiling / left[bin]);
}

void suppressor::synthesise(const sample* spectrum, const handler& take)
{
    d_synthesis.push(spectrum, d_hop.data());
    if (d_output_at >= 0 && d_output_at < d_length)
        take(d_hop.data(), std::min<std::int64_t>(d_block.hop(), d_length - d_output_at));
    d_output_at += d_block.hop();
}

Eigen::VectorXcf suppress_samples(const sample_view& samples, int bins,
                                  std::optional<int> reference)
{
    suppressor stream(static_cast<int>(samples.rows()), bins, reference);
    Eigen::VectorXcf clean(samples.cols());
    sample* next = clean.data();
    const auto keep = [&](const sample* part, std::int64_t count) {
        check_interruption();
        next = std::copy_n(part, count, next);
    };
    stream.push(row_pointers(samples).data(), samples.cols(), keep);
    stream.finish(keep);
    return clean;
}

} // namespace gr::subspace
