// SPDX-License-Identifier: GPL-3.0-or-later
#include "mismatch.h"

#include <gnuradio/subspace/types.h>

namespace gr::subspace {

// The integral is the likelihood's peak within the prior's range, times the prior's mass under the
// peak. Its width in log variance is sqrt(2 pi / freedom), and less on a flank.
mismatch_prior::posterior mismatch_prior::given(const leftover& left) const
{
    const double ideal = std::log(ideal_share) + left.log_likelihood(sampling);
    if (ceiling <= bottom)
        return { ideal, 0, sampling };
    const auto mismatch_at = [&](double variance) {
        return std::clamp((variance - sampling) / power, bottom, ceiling);
    };
    const double variance = sampling + power * mismatch_at(left.residual / left.freedom);
    const double flank = std::abs(left.freedom - left.residual / variance);
    const double reach = std::exp(1 / (flank + std::sqrt(2 * left.freedom / pi)));
    const double mass = std::log(mismatch_at(variance * reach) / mismatch_at(variance / reach)) /
                        std::log(most / least);
    const double real =
        std::log((1 - ideal_share) * std::max(mass, 1e-300)) + left.log_likelihood(variance);
    const double total = log_sum(ideal, real);
    return { total, std::exp(real - total), variance };
}

} // namespace gr::subspace
