// SPDX-License-Identifier: GPL-3.0-or-later
#include "common/dense.h"
#include "common/require.h"
#include "delay_fit.h"
#include "lag_search.h"

#include <algorithm>

namespace gr::subspace {

namespace {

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

//! Whether the channels' means are a tone at the tuned frequency, and not their DC offsets.
bool pilot_is_at_centre(const sample_view& samples)
{
    bool at_centre = true;
    for (Eigen::Index c = 0; c < samples.rows(); ++c) {
        const auto row = samples.row(c).cast<cdouble>();
        const double power = row.squaredNorm() / static_cast<double>(samples.cols());
        if (!std::isfinite(power))
            refuse("channel ", c, " holds NaN or infinity, so it cannot be calibrated");
        at_centre &= std::norm(row.mean()) > 0.9 * power;
    }
    return at_centre;
}

//! One channel against channel 0, in one capture.
struct channel_fit {
    delay_fit timing;
    double gain;
    double coherence;

    //! A delay beyond the `expected` one is claimed if it is known well enough to serve the whole
    //! band, or if it is certain and large.
    double excess_delay(double expected) const
    {
        constexpr double fine_error = 0.02; // samples: 4 degrees at the band's edge
        const double excess = timing.delay() - expected;
        return timing.error() < fine_error || std::abs(excess) > 1 + 5 * timing.error() ? excess
                                                                                        : 0;
    }
};

//! For channels 1 and up.
std::vector<channel_fit> fit_channels(const sample_view& samples, Eigen::Index elements)
{
    const int n = static_cast<int>(require_range("channels", samples.rows(), 2, max_channels));
    if (samples.cols() < min_calibration_samples)
        refuse("there are ", samples.cols(), " samples, but a calibration needs at least ",
               min_calibration_samples);
    if (elements != n)
        refuse("the array has ", elements, " elements, but there are ", n, " channels");

    const bool keep_dc = pilot_is_at_centre(samples);
    const std::vector<int> delays = whole_delays(samples);
    const auto between = [&](int x, int y) {
        return cross_spectrum(samples.row(x).data(), samples.row(y).data(), samples.cols(),
                              delays[x] - delays[y], keep_dc);
    };
    std::vector<cross_spectrum> with_first;
    for (int c = 1; c < n; ++c)
        with_first.push_back(between(c, 0));
    std::vector<channel_fit> fits;
    for (int c = 1; c < n; ++c) {
        const cross_spectrum& own = with_first[c - 1];
        const delay_fit timing(own);
        if (!(timing.flatness() > 0.7))
            refuse("channels 0 and ", c, " share no single signal within ", max_slip,
                   " samples: check that both are connected and the calibration signal is on");
        const auto level = [&](const cross_spectrum::reals& values, int segments) {
            return (values * timing.shared()).sum() / segments;
        };
        const auto shared = [&](const cross_spectrum& pair) {
            return level(pair.cross.abs(), pair.segments);
        };
        const double power = level(own.x_power, own.segments);
        const double first_power = level(own.y_power, own.segments);
        // Through a third channel the ratio of gains is free of noise power.
        const int third = c == 1 ? 2 : 1;
        const double gain = n > 2 ? shared(between(c, third)) / shared(with_first[third - 1])
                                  : std::sqrt(power / first_power);
        fits.push_back({ timing, gain, shared(own) / std::sqrt(power * first_power) });
    }
    return fits;
}

channel_response response_of(cdouble gain, double delay, double coherence)
{
    return { 20 * std::log10(std::abs(gain)), std::arg(gain) / radians_per_degree, delay,
             coherence };
}

} // namespace

std::vector<channel_response> measure_channels(const sample_view& samples,
                                               const cvector& pilot_response)
{
    const cvector pilot =
        pilot_response.size() > 0 ? pilot_response : cvector::Ones(samples.rows());
    std::vector<channel_response> responses{ { 0, 0, 0, 1 } };
    for (const channel_fit& fit : fit_channels(samples, pilot.size())) {
        const double delay = fit.excess_delay(0);
        const cdouble expected = pilot(static_cast<Eigen::Index>(responses.size())) / pilot(0);
        responses.push_back(response_of(
            std::polar(fit.gain, fit.timing.phase_given(delay)) / expected, delay, fit.coherence));
    }
    return responses;
}

// A channel's delay is the median of the pilots', and its gain the mean of theirs. What is left
// differs from one direction to the next, and is the manifold.
calibration measure_pilots(const std::vector<sample_view>& captures, const rmatrix& directions_deg,
                           const antenna_array& array, double frequency_hz, double sample_rate)
{
    const auto count = static_cast<Eigen::Index>(captures.size());
    if (count == 0 || directions_deg.rows() != count || directions_deg.cols() != 2)
        refuse("there are ", count, " captures for ", directions_deg.rows(),
               " pilots, but each needs one");
    if (!array.placed())
        refuse("a pilot needs the array's geometry");
    const int n = array.size();
    calibration made({ { 0, 0, 0, 1 } }, frequency_hz > 0 ? frequency_hz : array.frequency_hz(),
                     sample_rate);
    const double samples_a_cycle = sample_rate / made.frequency_hz;
    std::vector<std::vector<channel_fit>> fits;
    cmatrix ideal(n, count);
    rmatrix travel(n, count); // how much later than at antenna 0 each pilot arrives, in samples
    for (Eigen::Index m = 0; m < count; ++m) {
        fits.push_back(fit_channels(captures[m], n));
        ideal.col(m) = array.steering(directions_deg(m, 0), directions_deg(m, 1), frequency_hz);
        ideal.col(m) /= cdouble(ideal(0, m));
        const rvector cycles =
            array.positions_in_wavelengths(frequency_hz)
                .lazyProduct(unit_direction(directions_deg(m, 0), directions_deg(m, 1)));
        travel.col(m) = (cycles(0) - cycles.array()) * (samples_a_cycle > 0 ? samples_a_cycle : 0);
    }

    cmatrix responses = cmatrix::Ones(n, count);
    for (int c = 1; c < n; ++c) {
        rvector delays(count);
        double coherence = 1;
        for (Eigen::Index m = 0; m < count; ++m) {
            delays(m) = fits[m][c - 1].excess_delay(travel(c, m));
            coherence = std::min(coherence, fits[m][c - 1].coherence);
        }
        std::sort(delays.begin(), delays.end());
        const double delay = delays(count / 2);
        for (Eigen::Index m = 0; m < count; ++m)
            responses(c, m) = std::polar(fits[m][c - 1].gain,
                                         fits[m][c - 1].timing.phase_given(delay + travel(c, m)));
        const cdouble gain = responses.row(c).cwiseQuotient(ideal.row(c)).mean();
        responses.row(c) /= gain;
        made.channels.push_back(response_of(gain, delay, coherence));
    }
    if (count == 1)
        return made;
    for (Eigen::Index m = 0; m < count; ++m)
        if (!(likeness(responses.col(m), ideal.col(m)) > 0.4)) // indoor arrays get down to this
            refuse("the pilot at ", directions_deg(m, 0),
                   " degrees disagrees with the others: check ",
                   "the bearings and their order, and that the radio was not restarted or retuned "
                   "in between");
    made.pilot_directions_deg = directions_deg;
    made.pilot_responses = responses;
    return made;
}

} // namespace gr::subspace
