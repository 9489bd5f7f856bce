// SPDX-License-Identifier: GPL-3.0-or-later
#include "scene_watch.h"

#include <cmath>

namespace gr::subspace {
namespace {

// In windows. The first is short, because the window that showed a change may straddle it.
constexpr int first_lifetime = 4;
constexpr int longest_lifetime = 1024;

double log_determinant(const Eigen::LLT<cmatrix>& factor)
{
    return 2 * factor.matrixLLT().diagonal().real().array().log().sum();
}

} // namespace

bool scene_watch::is_due(const window_meter& meter, double snapshots)
{
    if (d_inverse.size() == 0 || meter.means_matter() != d_means_matter)
        return true;
    if (++d_age >= d_lifetime)
        return true;

    // The sphericity of the new covariance, whitened by the old one.
    const auto n = static_cast<double>(d_inverse.rows());
    const double trace = d_inverse.reshaped().dot(meter.factored().reshaped()).real();
    const double change =
        n * std::log(trace / n) - (log_determinant(meter.factor()) - d_log_determinant);
    const double chance = (1 / snapshots + 1 / d_snapshots) / 2;
    // An emitter at the edge of detection adds 0.1.
    return !(change < 0.04 + chance * (1.1 * n * n + 6 * n));
}

void scene_watch::remember(const window_meter& meter, double snapshots)
{
    const bool aged = d_inverse.size() > 0 && d_age >= d_lifetime;
    d_lifetime = aged ? std::min(16 * d_lifetime, longest_lifetime) : first_lifetime;
    d_age = 0;
    d_inverse.setIdentity(meter.factored().rows(), meter.factored().cols());
    meter.factor().solveInPlace(d_inverse);
    d_log_determinant = log_determinant(meter.factor());
    d_snapshots = snapshots;
    d_means_matter = meter.means_matter();
}

} // namespace gr::subspace
