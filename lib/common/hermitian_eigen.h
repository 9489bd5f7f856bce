// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "scratch.h"

#include <gnuradio/subspace/types.h>

namespace gr::subspace {

//! Eigenvalues, descending, and eigenvectors of a Hermitian matrix, from its lower triangle.
//! Reuses its storage while the size stays the same.
class hermitian_eigen
{
public:
    hermitian_eigen() = default;
    explicit hermitian_eigen(const Eigen::Ref<const cmatrix>& matrix) { compute(matrix); }

    void compute(const Eigen::Ref<const cmatrix>& matrix);

    const rvector& values() const { return d_values; }
    const cmatrix& vectors() const { return d_vectors; }

private:
    scratch d_scratch;
    rvector d_values;
    cmatrix d_vectors;
};

} // namespace gr::subspace
