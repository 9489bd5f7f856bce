// SPDX-License-Identifier: GPL-3.0-or-later
#include "lag_regression.h"

#include <Eigen/Cholesky>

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

cmatrix lag_regression::explained(const cmatrix& mixtures, double ridge) const
{
    if (d_predictors.empty())
        return cmatrix::Zero(mixtures.cols(), mixtures.cols());
    cmatrix loaded = d_gram;
    loaded.diagonal().array() += ridge;
    const cmatrix cross = d_cross * mixtures;
    const cmatrix filters = Eigen::LLT<cmatrix>(loaded).solve(cross);
    return filters.adjoint() * cmatrix(cross + ridge * filters);
}

} // namespace gr::subspace
