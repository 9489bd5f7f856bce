// SPDX-License-Identifier: GPL-3.0-or-later
#include "common/require.h"
#include "lag_search.h"

#include <gnuradio/subspace/array/antenna_array.h>

#include <algorithm>

namespace gr::subspace {

namespace {

constexpr int calibration_bins = 256;

//! Radians a sample.
double bin_frequency(int bin)
{
    return 2 * pi * (bin < calibration_bins / 2 ? bin : bin - calibration_bins) / calibration_bins;
}

//! Each channel's whole delay against channel 0, or 0 where the signal does not show one.
std::vector<int> whole_delays(const sample_view& samples)
{
    const int count = static_cast<int>(std::min<Eigen::Index>(samples.cols(), lag_search_samples));
    const Eigen::Index start = (samples.cols() - count) / 2;
    std::vector<int> delays(samples.rows());
    aligned_samples scratch;
    whitened_spectrum reference, channel;
    lag_search lags;
    if (reference.compute(samples.row(0).data() + start, count, scratch))
        for (Eigen::Index c = 1; c < samples.rows(); ++c)
            if (channel.compute(samples.row(c).data() + start, count, scratch))
                delays[c] = lags.strongest_lag(channel, reference);
    return delays;
}

//! Welch averages for one channel x, against channel 0 and against a third channel.
struct channel_spectra {
    std::array<double, calibration_bins> power{};
    std::array<cdouble, calibration_bins> with_first{};  //!< x conj(x_0)
    std::array<cdouble, calibration_bins> with_second{}; //!< x conj(x_1), or conj(x_2) for x_1
};

int third_channel(int c) { return c == 1 ? 2 : 1; }

//! What to subtract from each channel, and the scale that then keeps single precision in range.
std::pair<cvector, double> offsets_and_scale(const sample_view& samples)
{
    cvector means(samples.rows());
    double largest = 0;
    bool pilot_at_centre = true;
    for (Eigen::Index c = 0; c < samples.rows(); ++c) {
        const auto row = samples.row(c).cast<cdouble>();
        const double power = row.squaredNorm() / static_cast<double>(samples.cols());
        if (!std::isfinite(power))
            refuse("channel ", c, " holds NaN or infinity, so it cannot be calibrated");
        means(c) = row.mean();
        pilot_at_centre &= std::norm(means(c)) > 0.9 * power;
        largest = std::max(largest, power);
    }
    if (pilot_at_centre) // otherwise the means are the receivers' DC offsets
        means.setZero();
    return { means, largest > 0 ? 1 / std::sqrt(largest) : 1 };
}

//! Returns the number of half-overlapping segments averaged.
int average_spectra(const sample_view& samples, const std::vector<int>& delays,
                    std::vector<channel_spectra>& spectra)
{
    const int n = static_cast<int>(samples.rows());
    const auto [means, scale] = offsets_and_scale(samples);
    const auto [earliest, latest] = std::minmax_element(delays.begin(), delays.end());
    std::array<float, calibration_bins> window{};
    for (int i = 0; i < calibration_bins; ++i)
        window[i] = static_cast<float>(scale * std::pow(std::sin(pi * i / calibration_bins), 2));

    aligned_samples segment(calibration_bins);
    std::vector<aligned_samples> bins(n);
    int segments = 0;
    for (Eigen::Index start = -*earliest; start + *latest + calibration_bins <= samples.cols();
         start += calibration_bins / 2, ++segments) {
        for (int c = 0; c < n; ++c) {
            const sample* from = samples.row(c).data() + start + delays[c];
            const auto mean = static_cast<sample>(means(c));
            for (int i = 0; i < calibration_bins; ++i)
                segment[i] = (from[i] - mean) * window[i];
            fourier_transform(segment, bins[c]);
        }
        for (int c = 0; c < n; ++c) {
            const aligned_samples& third = bins[std::min(third_channel(c), n - 1)];
            for (int i = 0; i < calibration_bins; ++i) {
                spectra[c].power[i] += std::norm(bins[c][i]);
                spectra[c].with_first[i] += bins[c][i] * std::conj(bins[0][i]);
                spectra[c].with_second[i] += bins[c][i] * std::conj(third[i]);
            }
        }
    }
    return segments;
}

//! The maximum-likelihood fit of a delay and a phase to a cross-spectrum (Knapp and Carter).
class delay_fit
{
public:
    delay_fit(const channel_spectra& channel, const channel_spectra& first, int segments)
    {
        const double chance = 1 - std::exp(-16.0 / std::max(segments - 1, 1));
        double moment = 0, square_moment = 0;
        for (int i = 0; i < calibration_bins; ++i) {
            const cdouble cross = channel.with_first[i];
            const double coherence = std::norm(cross) / (channel.power[i] * first.power[i]);
            if (!(coherence > chance) || i == calibration_bins / 2)
                continue;
            const double weight = coherence / std::max(1 - coherence, 0.01);
            d_phasors[i] = weight * cross / std::abs(cross);
            d_weight += weight;
            moment += weight * bin_frequency(i);
            square_moment += weight * std::pow(bin_frequency(i), 2);
        }
        d_centre = moment / d_weight;
        d_curvature = square_moment - moment * d_centre;
        d_error = 1 / std::sqrt(segments * d_curvature);
    }

    bool shares(int bin) const { return d_phasors[bin] != 0.0; }

    //! The part of the delay that `whole` leaves; it cancels `whole` if the signal is too narrow
    //! to tell the sum from 0.
    double fraction(int whole) const
    {
        double delay = 0;
        for (int step = 0; step < 6 && d_curvature > 1e-9 * d_weight; ++step) {
            const cdouble phase = std::polar(1.0, -std::arg(sum(delay)));
            double slope = 0;
            for (int i = 0; i < calibration_bins; ++i)
                slope += (bin_frequency(i) - d_centre) * std::imag(term(i, delay) * phase);
            delay -= slope / d_curvature;
        }
        return !(d_error < 0.02) && !(std::abs(whole + delay) > 3 * d_error) ? -whole : delay;
    }

    cdouble sum(double delay) const
    {
        cdouble total = 0;
        for (int i = 0; i < calibration_bins; ++i)
            total += term(i, delay);
        return total;
    }

    //! 1 when the delay leaves one phase in every bin.
    double flatness(double delay) const { return std::abs(sum(delay)) / d_weight; }

private:
    cdouble term(int bin, double delay) const
    {
        return d_phasors[bin] * std::polar(1.0, bin_frequency(bin) * delay);
    }

    std::array<cdouble, calibration_bins> d_phasors{};
    double d_weight = 0;
    double d_centre = 0;
    double d_curvature = 0;
    double d_error = 0;
};

channel_response fit_channel(const std::vector<channel_spectra>& spectra, int c, int whole_delay,
                             int segments)
{
    const delay_fit fit(spectra[c], spectra[0], segments);
    const double fraction = fit.fraction(whole_delay);
    if (!(fit.flatness(fraction) > 0.7))
        refuse("channels 0 and ", c, " share no single signal within ", max_slip,
               " samples: check that both are connected and the calibration signal is on");

    // Through a third channel the ratio of gains is free of noise power.
    const bool has_third = spectra.size() > 2;
    double own = 0, first = 0, cross = 0, own_power = 0, first_power = 0;
    for (int i = 0; i < calibration_bins; ++i) {
        if (!fit.shares(i))
            continue;
        own_power += spectra[c].power[i];
        first_power += spectra[0].power[i];
        cross += std::abs(spectra[c].with_first[i]);
        if (has_third) {
            own += std::abs(spectra[c].with_second[i]);
            first += std::abs(spectra[third_channel(c)].with_first[i]);
        }
    }
    const double gain = has_third ? own / first : std::sqrt(own_power / first_power);
    return { 20 * std::log10(gain), std::arg(fit.sum(fraction)) / radians_per_degree,
             whole_delay + fraction, cross / std::sqrt(own_power * first_power) };
}

} // namespace

std::vector<channel_response> measure_channels(const sample_view& samples,
                                               const cvector& pilot_response)
{
    const int n = static_cast<int>(require_range("channels", samples.rows(), 2, max_channels));
    if (samples.cols() < min_calibration_samples)
        refuse("there are ", samples.cols(), " samples, but a calibration needs at least ",
               min_calibration_samples);
    if (pilot_response.size() != 0 && pilot_response.size() != n)
        refuse("the array has ", pilot_response.size(), " elements, but there are ", n,
               " channels");

    const std::vector<int> delays = whole_delays(samples);
    std::vector<channel_spectra> spectra(n);
    const int segments = average_spectra(samples, delays, spectra);
    std::vector<channel_response> responses(n);
    responses[0].coherence = 1;
    for (int c = 1; c < n; ++c) {
        channel_response& response = responses[c] = fit_channel(spectra, c, delays[c], segments);
        if (pilot_response.size() != 0)
            response.phase_deg -=
                std::arg(pilot_response(c) / pilot_response(0)) / radians_per_degree;
        response.phase_deg = std::remainder(response.phase_deg, 360);
    }
    return responses;
}

} // namespace gr::subspace
