// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/types.h>

#include <memory>

namespace gr::subspace {

//! Eigenvalues, descending, and eigenvectors of a Hermitian matrix, from its lower triangle.
//! Reuses its storage while the size stays the same.
class hermitian_eigen
{
public:
    hermitian_eigen();
    explicit hermitian_eigen(const Eigen::Ref<const cmatrix>& matrix);
    hermitian_eigen(hermitian_eigen&&) noexcept;
    hermitian_eigen& operator=(hermitian_eigen&&) noexcept;
    ~hermitian_eigen();

    void compute(const Eigen::Ref<const cmatrix>& matrix);

    const rvector& values() const { return d_values; }
    const cmatrix& vectors() const { return d_vectors; }

private:
    struct workspace;
    std::unique_ptr<workspace> d_workspace;
    rvector d_values;
    cmatrix d_vectors;
};

} // namespace gr::subspace
