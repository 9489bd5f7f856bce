// SPDX-License-Identifier: GPL-3.0-or-later
#include "trust.h"

namespace gr::subspace {
namespace {

//! The prior odds of a signature with no structure: on a calibrated array from rich multipath, and
//! on an uncalibrated one from any multipath or from gains far apart.
constexpr double diffuse_odds = 0.03;

//! The largest mismatch of tuners' gains, which is about 2 dB of deviation.
constexpr double most_uneven = 0.1;

// The log prior odds that the phases are right.
constexpr double unclaimed_odds = -0.8; // most radios start at random phases
constexpr double claimed_odds = 3;      // one calibration in twenty has gone stale

//! The variance of the amplitudes over the antennas, as a share of the mean of these powers.
template <class Powers>
double amplitude_spread(const Powers& powers, double n)
{
    const double amplitude = powers.cwiseSqrt().sum() / n;
    return (1 - amplitude * amplitude * n / powers.sum()) * n / (n - 1);
}

} // namespace

calibration_evidence::calibration_evidence(const bearing& found, matrix_in signature,
                                           matrix_in leaks, const manifold& array, double sampling,
                                           double absorbed)
    : paths(log_sum(found.strict_evidence, std::log(diffuse_odds))),
      heard(array.elements() > 1 + array.angles()) // else the angles use up every phase
{
    // A mixture of even signatures is uneven, but the sum of the mixtures' powers is not.
    const double n = array.elements();
    const double energy = signature.squaredNorm();
    const double members = std::pow(energy + leaks.squaredNorm(), 2) /
                           (energy * energy + leaks.colwise().squaredNorm().squaredNorm());
    const double spread = std::min(
        amplitude_spread(signature.cwiseAbs2(), n),
        members * amplitude_spread(signature.cwiseAbs2() + leaks.cwiseAbs2().rowwise().sum(), n));

    // A leak, being complex, hides between one amplitude and two. At a mismatch m, each of the
    // others has sqrt(e^2 / 4 pi m) times the density that it has in a Gaussian signature.
    const double freedom = std::max(0.2, n - 1 - 1.5 * absorbed) / 2;
    const mismatch_prior prior{ sampling * n / energy + strictness, 1, most_uneven };
    evenness = prior.given({ 2 * freedom * spread, freedom }).log_evidence +
               freedom * (2 - std::log(4 * pi));
}

calibration_evidence& calibration_evidence::operator+=(const calibration_evidence& other)
{
    paths += other.paths;
    evenness += other.evenness;
    heard = heard || other.heard;
    return *this;
}

double calibration_evidence::nats() const
{
    return heard ? paths - log_sum(evenness, std::log(diffuse_odds)) : 0;
}

void undo_gains(const rvector& noise_powers, const rvector& signal_powers, double elements,
                rvector& factors)
{
    constexpr double clearly_evener = 0.5;
    factors = (noise_powers.array() > 0).select(noise_powers.cwiseInverse(), 0);
    if (amplitude_spread(signal_powers.cwiseProduct(factors), elements) <
        clearly_evener * amplitude_spread(signal_powers, elements))
        factors = (factors * (elements / factors.sum())).cwiseSqrt();
    else
        factors.setOnes();
}

distrust judge_calibration(double nats, bool claimed)
{
    if (nats + (claimed ? claimed_odds : unclaimed_odds) > 0)
        return distrust::none;
    return nats + claimed_odds > 0 ? distrust::uncalibrated : distrust::phases_misfit;
}

} // namespace gr::subspace
