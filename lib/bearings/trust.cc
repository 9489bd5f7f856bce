// SPDX-License-Identifier: GPL-3.0-or-later
#include "trust.h"

namespace gr::subspace {
namespace {

constexpr double even_share = 0.7; //!< of an uncalibrated array's signatures, a priori

// The log prior odds that the phases are right.
constexpr double unclaimed_odds = -1.5; // most radios start at random phases
constexpr double claimed_odds = 3;      // one calibration in twenty has gone stale

//! The log density of amplitudes that are even but for the mismatch, over that of a Gaussian
//! signature's. At a variance epsilon, each degree of freedom gives sqrt(e^2 power / 4 pi epsilon).
double evenness(matrix_in signature, const manifold& array, double sampling, double absorbed)
{
    const double spare = array.elements() - 1;
    const double freedom = (spare - 2 * absorbed) / 2;
    if (freedom < 0.1)
        return 0;
    const double power = signature.squaredNorm() / array.elements();
    const double amplitude = signature.cwiseAbs2().cwiseSqrt().sum() / array.elements();
    const double spread = (power - amplitude * amplitude) * array.elements();
    const mismatch_prior prior{ sampling + strictness * power, power };
    return prior.given({ spread * 2 * freedom / spare, freedom }).log_evidence +
           freedom * (2 + std::log(power / (4 * pi)));
}

} // namespace

double calibration_evidence(const bearing& found, matrix_in signature, const manifold& array,
                            double sampling, double absorbed)
{
    const double right =
        log_sum(found.strict_evidence, std::log(diffuse_odds)) - std::log(1 + diffuse_odds);
    const double wrong =
        log_sum(std::log(even_share) + evenness(signature, array, sampling, absorbed),
                std::log(1 - even_share));
    // With no phase beyond those that the angles use up, a fit shows nothing.
    return array.elements() > 1 + array.angles() ? right - wrong : std::min(right - wrong, 0.0);
}

distrust judge_calibration(double evidence, bool claimed)
{
    if (evidence + (claimed ? claimed_odds : unclaimed_odds) > 0)
        return distrust::none;
    return evidence < unclaimed_odds ? distrust::phases_misfit : distrust::uncalibrated;
}

} // namespace gr::subspace
