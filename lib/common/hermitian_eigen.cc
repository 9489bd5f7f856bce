// SPDX-License-Identifier: GPL-3.0-or-later
#include "hermitian_eigen.h"

#include "simd/dispatch.h"
#include "simd/eigen_kernels.h"

namespace gr::subspace {

void hermitian_eigen::compute(const Eigen::Ref<const cmatrix>& matrix)
{
    const auto n = static_cast<int>(matrix.rows());
    d_values.resize(n);
    d_vectors = matrix;
    if (n == 0)
        return;
    const auto& kernels = simd::kernels<simd::eigen_kernels>();
    auto* const entries = reinterpret_cast<double*>(d_vectors.data());
    kernels.single(entries, n, d_scratch.reserve(kernels.single_scratch_bytes(n)), d_values.data(),
                   entries);
}

} // namespace gr::subspace
