// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "bands/sample_queue.h"

#include <vector>

namespace gr::subspace {

//! Some samples to be turned into waveforms. The queue also holds a margin on either side.
struct held_samples {
    sample_queue& input;
    std::int64_t start;
    int count;

    //! out = w^H x for `length` samples from `first`, which counts from `start`. Non-finite ones
    //! become zero.
    void combine(const Eigen::VectorXcf& weights, int first, int length, sample* out) const;
};

//! The sum of a conj(b).
cdouble inner(const sample* a, const sample* b, int count);

} // namespace gr::subspace
