// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/types.h>

#include <vector>

namespace gr::subspace {

inline std::vector<const sample*> row_pointers(const sample_view& samples)
{
    std::vector<const sample*> rows(samples.rows());
    for (Eigen::Index i = 0; i < samples.rows(); ++i)
        rows[i] = samples.data() + i * samples.outerStride();
    return rows;
}

} // namespace gr::subspace
