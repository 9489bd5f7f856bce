// SPDX-License-Identifier: GPL-3.0-or-later
#include "lag_search.h"

#include <volk/volk.h>

#include <algorithm>
#include <numeric>

namespace gr::subspace {

namespace {

using verdict = lag_finding::verdict;

//! Noise passes this many times its mean power at one of 8193 lags once in 10^11 searches.
constexpr float significant_peak = 35;
//! Shares of the peak's power: what counts as a rival, and where the peak's own lobe ends.
constexpr float rival_share = 0.25F;
constexpr float lobe_share = 0.12F;
constexpr int beyond_side_lobes = 8; //!< lags from a fractional peak
//! Far under a narrow signal lies only the taper's leakage, which is the same in every channel.
constexpr float deepest_whitening = 4e-3F;

//! Whether a lag has a peak of its own: over the noise, and over the side lobes of any other. A
//! slipped channel has none at its old lag, however weak, but one that hears mostly an echo has.
bool stands_out(const std::vector<float>& power, int place, float noise)
{
    constexpr int near = 4, far = 32;
    constexpr float contrast = 16; // noise gets there at one given lag once in 10^7 times
    if (place < far || place + far >= static_cast<int>(power.size()))
        return false;
    float around = 0;
    for (int step = near; step < far; ++step)
        around += (power[place - step] + power[place + step]) / (2 * (far - near));
    return power[place] > contrast * std::max(noise, around);
}

//! The mean and the median magnitude about it, from a few samples and unmoved by impulses.
std::pair<sample, float> centre_and_spread(const sample* samples, int count)
{
    std::array<float, 127> values{};
    const auto median_of = [&](auto measure) {
        for (std::size_t i = 0; i < values.size(); ++i)
            values[i] = measure(samples[i * count / values.size()]);
        std::nth_element(values.begin(), values.begin() + 63, values.end());
        return values[63];
    };
    const sample centre(median_of([](sample x) { return x.real(); }),
                        median_of([](sample x) { return x.imag(); }));
    return { centre, median_of([&](sample x) { return std::sqrt(std::norm(x - centre)); }) };
}

//! Without this the ends of a strong narrow signal would be the widest thing in the spectrum.
void taper_ends(sample* samples, int count, int ramp)
{
    for (int i = 0; i < ramp; ++i) {
        const float position = (static_cast<float>(i) + 0.5F) / static_cast<float>(ramp);
        const float weight = position * position * (3 - 2 * position);
        samples[i] *= weight;
        samples[count - 1 - i] *= weight;
    }
}

int lags_searched(int samples) { return std::min(max_slip, samples * 3 / 4); }

} // namespace

bool whitened_spectrum::compute(const sample* samples, int count, aligned_samples& scratch)
{
    d_samples = count = std::min(count, lag_search_samples);
    // Eigen's allFinite is not vectorised.
    if ((Eigen::ArrayXf::Map(reinterpret_cast<const float*>(samples), 2L * count) * 0).sum() != 0)
        return false;
    const auto [centre, spread] = centre_and_spread(samples, count);
    if (!std::isnormal(spread))
        return false;

    int size = 2 * bands;
    while (size < count + lags_searched(count))
        size *= 2;
    scratch.resize(size);
    // Clipped, so that impulses do not drown the rest.
    Eigen::ArrayXcf::Map(scratch.data(), count) = Eigen::ArrayXcf::Map(samples, count) - centre;
    auto parts = Eigen::ArrayXf::Map(reinterpret_cast<float*>(scratch.data()), 2L * count);
    parts = (parts * (1 / spread)).max(-6.F).min(6.F);
    std::fill(scratch.begin() + count, scratch.end(), sample());
    taper_ends(scratch.data(), count, count / 32);
    fourier_transform(scratch, d_bins);

    d_magnitude.resize(size);
    Eigen::Map<Eigen::ArrayXf> magnitude(d_magnitude.data(), size);
    volk_32fc_magnitude_squared_32f(d_magnitude.data(), d_bins.data(), size);
    magnitude = magnitude.sqrt();
    magnitude += deepest_whitening * std::sqrt(magnitude.square().mean());
    for (int i = 0; i < size; ++i)
        d_bins[i] *= 1 / d_magnitude[i];

    const int width = size / bands;
    std::array<float, bands> level{};
    for (int band = 0; band < bands; ++band)
        level[band] = magnitude.segment(band * width, width).mean();
    auto sorted = level;
    std::nth_element(sorted.begin(), sorted.begin() + bands / 2, sorted.end());
    d_floor = sorted[bands / 2];
    for (int band = 0; band < bands; ++band)
        d_occupied[band] = level[band] > 1.5F * d_floor;
    return true;
}

lag_finding lag_search::compare(const whitened_spectrum& channel,
                                const whitened_spectrum& reference, int expected_lag)
{
    const int size = static_cast<int>(channel.bins().size());
    d_cross.resize(size);
    // Conjugated, so that the forward transform gives the correlation.
    volk_32fc_x2_multiply_conjugate_32fc(d_cross.data(), reference.bins().data(),
                                         channel.bins().data(), size);
    lag_finding wide = correlate(channel.samples(), static_cast<float>(size), expected_lag);
    if (wide.outcome == verdict::as_expected)
        return wide;
    if (wide.outcome == verdict::moved && !is_sustained(channel, reference, wide.lag))
        wide = {};

    // The empty bins drown a narrow signal or blur its peak, so try again without them.
    const int width = size / whitened_spectrum::bands;
    float bins_used = 0;
    for (int band = 0; band < whitened_spectrum::bands; ++band) {
        if (!channel.occupied(band) || !reference.occupied(band)) {
            std::fill_n(d_cross.begin() + band * width, width, sample());
            continue;
        }
        for (int i = band * width; i < (band + 1) * width; ++i) {
            const float weight = channel.prominence(i) * reference.prominence(i);
            d_cross[i] *= weight;
            bins_used += weight * weight;
        }
    }
    if (bins_used == 0)
        return wide;
    const lag_finding narrow = correlate(channel.samples(), bins_used, expected_lag);
    return narrow.strength > wide.strength ? narrow : wide;
}

// One impulse in each of two channels is a perfect match too, but in a single sample.
bool lag_search::is_sustained(const whitened_spectrum& channel, const whitened_spectrum& reference,
                              int lag)
{
    fourier_transform(channel.bins(), d_correlation); // the whitened samples, backwards
    fourier_transform(reference.bins(), d_reference);
    const int size = static_cast<int>(d_reference.size());
    cdouble sum = 0;
    double squares = 0;
    for (int t = 0; t < size; ++t) {
        const cdouble product = d_correlation[(t - lag) & (size - 1)] * std::conj(d_reference[t]);
        sum += product;
        squares += std::norm(product);
    }
    return std::norm(sum) > 20 * squares;
}

int lag_search::strongest_lag(const whitened_spectrum& channel, const whitened_spectrum& reference)
{
    return compare(channel, reference, 2 * max_slip).lag; // out of reach, so never as expected
}

lag_finding lag_search::correlate(int samples, float bins_used, int expected_lag)
{
    fourier_transform(d_cross, d_correlation);
    const int size = static_cast<int>(d_cross.size());
    const int reach = lags_searched(samples);
    d_power.resize(2 * reach + 1);
    volk_32fc_magnitude_squared_32f(d_power.data(), &d_correlation[size - reach], reach);
    volk_32fc_magnitude_squared_32f(&d_power[reach], d_correlation.data(), reach + 1);

    // Padding makes neighbouring bins alike, which raises the noise by this factor.
    const float bin_noise = static_cast<float>(size) / static_cast<float>(samples);
    const float highest = Eigen::ArrayXf::Map(d_power.data(), 2 * reach + 1).maxCoeff();
    const float strength = highest / (bin_noise * bins_used);
    if (!(strength > significant_peak))
        return {};
    const auto peak = std::find(d_power.begin(), d_power.end(), highest);
    const int lag = static_cast<int>(peak - d_power.begin()) - reach;
    if (std::abs(expected_lag) <= reach &&
        (d_power[expected_lag + reach] > rival_share * *peak ||
         (std::abs(lag - expected_lag) > beyond_side_lobes &&
          stands_out(d_power, expected_lag + reach, bin_noise * bins_used))))
        return { verdict::as_expected, expected_lag, strength };

    const auto off_lobe = [&](float power) { return power < lobe_share * *peak; };
    const auto rival = [&](float power) { return power > rival_share * *peak; };
    const auto lobe_end = std::find_if(peak, d_power.end(), off_lobe);
    const auto lobe_start =
        std::find_if(std::make_reverse_iterator(peak), d_power.rend(), off_lobe).base();
    const float band_noise = bin_noise * static_cast<float>(size) / whitened_spectrum::bands;
    if (std::any_of(d_power.begin(), lobe_start, rival) ||
        std::any_of(lobe_end, d_power.end(), rival) ||
        !is_pure_delay(lag, expected_lag, band_noise))
        return { verdict::ambiguous, 0, strength };
    return { verdict::moved, lag, strength };
}

// Sources side by side in frequency, or short echoes, can peak a few samples off. They stay
// coherent within each band at the expected lag, and no delay gives all the bands one phase.
bool lag_search::is_pure_delay(int lag, int expected_lag, float band_noise) const
{
    const int size = static_cast<int>(d_cross.size());
    const int width = size / whitened_spectrum::bands;
    const auto band_sum = [&](int band, int at_lag) {
        const double step = -2 * pi * at_lag / size;
        const cdouble turn = std::polar(1.0, step);
        cdouble phasor = std::polar(1.0, step * band * width), sum = 0;
        for (int i = 0; i < width; ++i, phasor *= turn)
            sum += cdouble(d_cross[band * width + i]) * phasor;
        return sum;
    };
    constexpr int fractions = 11; // from -0.5 to 0.5
    std::array<cdouble, fractions> coherent{};
    double magnitudes = 0, at_expected = 0, lost_to_noise = 0;
    for (int band = 0; band < whitened_spectrum::bands; ++band) {
        const cdouble sum = band_sum(band, lag);
        if (std::norm(sum) < 4 * band_noise)
            continue;
        const double frequency =
            std::remainder(2 * pi * (band + 0.5) / whitened_spectrum::bands, 2 * pi);
        for (int k = 0; k < fractions; ++k)
            coherent[k] += sum * std::polar(1.0, frequency * (k / (fractions - 1.0) - 0.5));
        magnitudes += std::abs(sum);
        lost_to_noise += 0.25 * band_noise / std::abs(sum);
        at_expected += std::abs(band_sum(band, expected_lag));
    }
    if (magnitudes == 0) // too weak to tell by bands, so only a distant lag is safe
        return std::abs(lag - expected_lag) > whitened_spectrum::bands / 4;
    return at_expected < 0.7 * magnitudes ||
           std::any_of(coherent.begin(), coherent.end(), [&](cdouble sum) {
               return std::abs(sum) + lost_to_noise > 0.96 * magnitudes;
           });
}

} // namespace gr::subspace
