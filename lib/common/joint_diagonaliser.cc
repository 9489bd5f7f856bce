// SPDX-License-Identifier: GPL-3.0-or-later
#include "joint_diagonaliser.h"

#include <Eigen/Eigenvalues>

namespace gr::subspace {
namespace {

//! (x, y) <- (c x + s y, c y - conj(s) x)
template <class Vector>
void turn(Vector x, Vector y, double cosine, cdouble sine)
{
    for (Eigen::Index i = 0; i < x.size(); ++i) {
        const cdouble turned = cosine * x(i) + sine * y(i);
        y(i) = cosine * y(i) - std::conj(sine) * x(i);
        x(i) = turned;
    }
}

// The best rotation of p and q follows from the main axis of the vectors
// g = (M_pp - M_qq, M_pq + M_qp, j (M_qp - M_pq)). Returns the size of its sine.
double rotate_pair(matrix_stack& m, cmatrix& unitary, Eigen::Index p, Eigen::Index q,
                   double precision)
{
    Eigen::Matrix3d scatter = Eigen::Matrix3d::Zero();
    for (Eigen::Index k = 0; k < m.count(); ++k) {
        const cdouble upper = m.entry(p, q)(k);
        const cdouble lower = m.entry(q, p)(k);
        const Eigen::Vector3cd g(m.entry(p, p)(k) - m.entry(q, q)(k), upper + lower,
                                 cdouble(0, 1) * (lower - upper));
        scatter += g.real() * g.real().transpose() + g.imag() * g.imag().transpose();
    }
    Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d> axes;
    Eigen::Vector3d axis = axes.computeDirect(scatter).eigenvectors().col(2);
    axis *= axis(0) < 0 ? -1 : 1;
    const double cosine = std::sqrt((1 + axis(0)) / 2);
    const cdouble sine = cdouble(axis(1), -axis(2)) / (2 * cosine);
    if (!(std::norm(sine) > precision * precision) || scatter.isZero(0))
        return 0;
    for (Eigen::Index k = 0; k < m.size(); ++k)
        turn(m.entry(p, k), m.entry(q, k), cosine, std::conj(sine));
    for (Eigen::Index k = 0; k < m.size(); ++k)
        turn(m.entry(k, p), m.entry(k, q), cosine, sine);
    turn(unitary.col(p), unitary.col(q), cosine, sine);
    return std::abs(sine);
}

} // namespace

void diagonalise_jointly(matrix_stack& matrices, cmatrix& unitary, double precision)
{
    constexpr int most_sweeps = 12; // only matrices that share no basis need more
    unitary.setIdentity(matrices.size(), matrices.size());
    for (int sweep = 0; sweep < most_sweeps; ++sweep) {
        double largest = 0;
        for (Eigen::Index p = 0; p < matrices.size(); ++p)
            for (Eigen::Index q = 0; q < p; ++q)
                largest = std::max(largest, rotate_pair(matrices, unitary, p, q, precision));
        if (largest == 0)
            return;
    }
}

} // namespace gr::subspace
