// SPDX-License-Identifier: GPL-3.0-or-later
// Sparse Bayesian learning as it is usually written, in Eigen.
#include <Eigen/Cholesky>
#include <pybind11/eigen.h>
#include <pybind11/pybind11.h>

namespace {

using matrix = Eigen::MatrixXcd;

struct solution {
    Eigen::VectorXd gamma;
    int passes = 0;
};

//! Multiplicative updates with pruning, for data F F^H = S, until gamma settles or the cost
//! log det Sigma + trace(Sigma^-1 S) has fallen to `enough`.
template <class Update>
solution iterate(const matrix& atoms, const matrix& root, const matrix& noise,
                 Eigen::VectorXd gamma, double enough, Update update)
{
    constexpr int most_passes = 2000;
    std::vector<Eigen::Index> kept;
    for (int pass = 0;; ++pass) {
        kept.clear();
        const double least = 1e-4 * gamma.maxCoeff();
        for (Eigen::Index i = 0; i < gamma.size(); ++i) {
            if (gamma(i) > least)
                kept.push_back(i);
            else
                gamma(i) = 0;
        }
        const matrix active = atoms(Eigen::indexing::all, kept);
        const Eigen::ArrayXd before = gamma(kept);
        matrix sigma = noise;
        sigma.selfadjointView<Eigen::Lower>().rankUpdate(
            matrix(active * before.sqrt().matrix().asDiagonal()));
        const Eigen::LLT<matrix> factor(sigma);
        const matrix white_data = factor.matrixL().solve(root);
        const double cost =
            2 * factor.matrixLLT().diagonal().real().array().log().sum() + white_data.squaredNorm();
        if (cost <= enough || pass == most_passes)
            return { gamma, pass };

        const matrix white_atoms = factor.matrixL().solve(active);
        const Eigen::ArrayXd s = white_atoms.colwise().squaredNorm();
        const Eigen::ArrayXd q = (white_data.adjoint() * white_atoms).colwise().squaredNorm();
        const Eigen::ArrayXd after = update(before, s, q);
        gamma(kept) = after;
        if ((after - before).abs().sum() < 1e-4 * after.sum())
            return { gamma, pass + 1 };
    }
}

using values = const Eigen::ArrayXd&;

} // namespace

PYBIND11_MODULE(peer_solvers, module)
{
    module.def("fixed_point", [](const matrix& atoms, const matrix& root, const matrix& noise,
                                 const Eigen::VectorXd& gamma, double enough) {
        const solution found =
            iterate(atoms, root, noise, gamma, enough,
                    [](values g, values s, values q) -> Eigen::ArrayXd { return g * q / s; });
        return std::pair(found.gamma, found.passes);
    });
    module.def("expectation_maximisation", [](const matrix& atoms, const matrix& root,
                                              const matrix& noise, const Eigen::VectorXd& gamma) {
        return iterate(atoms, root, noise, gamma, -HUGE_VAL,
                       [](values g, values s, values q) -> Eigen::ArrayXd {
                           return g + g * g * (q - s);
                       })
            .gamma;
    });
}
