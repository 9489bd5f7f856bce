// SPDX-License-Identifier: GPL-3.0-or-later
#include "held_samples.h"

#include "simd/dispatch.h"
#include "simd/recovery_kernels.h"

#include <volk/volk.h>

#include <array>

namespace gr::subspace {

void held_samples::combine(const Eigen::VectorXcf& weights, int first, int length,
                           sample* out) const
{
    std::array<const float*, max_channels> rows;
    std::array<sample, max_channels> used; // a channel that is left out may hold NaN
    int n = 0;
    for (int c = 0; c < input.channels(); ++c)
        if (weights(c) != sample()) {
            rows[n] = reinterpret_cast<const float*>(input.at(c, start + first));
            used[n++] = weights(c);
        }
    simd::kernels<simd::recovery_kernels>().combine({ rows.data(),
                                                      reinterpret_cast<const float*>(used.data()),
                                                      n, length, reinterpret_cast<float*>(out) });
}

cdouble inner(const sample* a, const sample* b, int count)
{
    sample sum;
    volk_32fc_x2_conjugate_dot_prod_32fc(&sum, a, b, count);
    return sum;
}

} // namespace gr::subspace
