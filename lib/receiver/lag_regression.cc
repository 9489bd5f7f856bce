// SPDX-License-Identifier: GPL-3.0-or-later
#include "lag_regression.h"

#include "common/dense.h"

namespace gr::subspace {

// Tap k of a predictor p is p(t + k - reach).
void lag_regression::add_predictor(const waveform& predictor)
{
    const int taps = 2 * d_reach + 1;
    const Eigen::Index first = d_gram.rows();
    d_predictors.emplace_back(predictor);
    d_gram.conservativeResize(first + taps, first + taps);
    d_cross.conservativeResize(first + taps, d_beams.rows());

    for (Eigen::Index other = 0; other <= first; other += taps) {
        const int least = other == first ? 0 : 1 - taps;
        const cvector products =
            lag_products(predictor, d_predictors[other / taps], least, taps - 1);
        for (int lag = least; lag < taps; ++lag) {
            const cdouble product = products(lag - least);
            d_gram.block(first, other, taps, taps).diagonal(-lag).setConstant(product);
            d_gram.block(other, first, taps, taps).diagonal(lag).setConstant(std::conj(product));
        }
    }
    // The products were summed in float, which must not make the matrix indefinite.
    d_gram.diagonal().tail(taps) *= 1 + 2e-5;

    for (Eigen::Index beam = 0; beam < d_beams.rows(); ++beam)
        d_cross.col(beam).tail(taps) =
            lag_products(predictor, d_beams.row(beam), -d_reach, d_reach);
}

std::pair<cmatrix, cmatrix> lag_regression::solve(const cmatrix& mixtures, double ridge) const
{
    cmatrix factor = d_gram;
    factor.diagonal().array() += ridge;
    cmatrix half = cmatrix::Zero(mixtures.cols(), d_gram.rows());
    if (d_predictors.empty() || !cholesky(factor))
        return { half, half };
    half = product(d_cross, mixtures).adjoint();
    whiten_rows(half, factor);
    cmatrix filters = half.adjoint();
    factor.adjoint().triangularView<Eigen::Upper>().solveInPlace(filters);
    return { half, filters.adjoint() };
}

// The filters f = (C C^H)^-1 x take out f^H (x + ridge f).
cmatrix lag_regression::explained(const cmatrix& mixtures, double ridge) const
{
    const auto [half, filters] = solve(mixtures, ridge);
    cmatrix taken = product(half, half, operand::adjoint);
    add_product(taken, filters, filters, operand::adjoint, ridge);
    return taken;
}

Eigen::RowVectorXcf lag_regression::residual(double ridge) const
{
    std::vector<const sample*> taps;
    for (const auto& predictor : d_predictors)
        for (int k = 0; k <= 2 * d_reach; ++k)
            taps.push_back(predictor.data() + k);
    const cmatrix filters = solve(cmatrix::Identity(d_beams.rows(), 1), ridge).second;
    Eigen::RowVectorXcf predicted(d_beams.cols() - 2 * d_reach);
    combine_rows(taps.data(), filters.row(0).adjoint().cast<sample>(),
                 sample_matrix::Map(predicted.data(), 1, predicted.size()));
    return d_beams.row(0).segment(d_reach, predicted.size()) - predicted;
}

} // namespace gr::subspace
