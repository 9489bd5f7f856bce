// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/array/slip_finder.h>

namespace gr::subspace {

//! Samples in memory as Align would pass them on. They are copied only if it would change them,
//! so the originals have to outlive this.
class aligned_copy
{
public:
    //! `crossing_samples` is as in `slip_finder::set_crossing`.
    aligned_copy(const sample_view& samples, const calibration& known, bool realign,
                 double crossing_samples = 0);

    sample_view samples() const
    {
        return d_copy.size() > 0 ? sample_view(d_copy) : sample_view(d_given);
    }
    const std::vector<slip_change>& slips() const { return d_slips; }

private:
    Eigen::Map<const sample_matrix, 0, Eigen::OuterStride<>> d_given;
    sample_matrix d_copy;
    std::vector<slip_change> d_slips;
};

} // namespace gr::subspace
