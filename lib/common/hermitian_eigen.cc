// SPDX-License-Identifier: GPL-3.0-or-later
#include "hermitian_eigen.h"

#include <Eigen/Eigenvalues>

namespace gr::subspace {

struct hermitian_eigen::workspace {
    Eigen::SelfAdjointEigenSolver<cmatrix> solver;
};

hermitian_eigen::hermitian_eigen() : d_workspace(std::make_unique<workspace>()) {}
hermitian_eigen::hermitian_eigen(const Eigen::Ref<const cmatrix>& matrix) : hermitian_eigen()
{
    compute(matrix);
}
hermitian_eigen::hermitian_eigen(hermitian_eigen&&) noexcept = default;
hermitian_eigen& hermitian_eigen::operator=(hermitian_eigen&&) noexcept = default;
hermitian_eigen::~hermitian_eigen() = default;

void hermitian_eigen::compute(const Eigen::Ref<const cmatrix>& matrix)
{
    d_workspace->solver.compute(matrix);
    d_values = d_workspace->solver.eigenvalues().reverse();
    d_vectors = d_workspace->solver.eigenvectors().rowwise().reverse();
}

} // namespace gr::subspace
