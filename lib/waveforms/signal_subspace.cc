// SPDX-License-Identifier: GPL-3.0-or-later
#include "signal_subspace.h"

namespace gr::subspace {

double split_signature(const noise_model& model, matrix_in signature, matrix_out column,
                       cvector& rest)
{
    column.col(0) = model.filters.leftCols(model.rank).adjoint().lazyProduct(signature);
    column.col(0).array() *= model.snr.head(model.rank).array().rsqrt();
    rest = signature;
    add_product(rest, model.signal.leftCols(model.rank), column, operand::plain, -1);
    const auto ghosts = model.heard.ghosts.leftCols(model.heard.ghost_count);
    for (int pass = 0; pass < 2; ++pass) // they are not quite orthogonal
        for (const auto& ghost : ghosts.colwise())
            rest -= ghost * (ghost.dot(rest) / (ghost.squaredNorm() + model.noise_power));
    return rest.squaredNorm();
}

// Leaves C^-1 S C^-H in d_whitened, where C C^H is the noise with unused channels filled in.
bool subspace_splitter::whiten(const frame_statistics& heard)
{
    const Eigen::Index n = heard.noise.rows();
    const auto powers = heard.noise.diagonal().real();
    d_diagonal = true;
    for (Eigen::Index j = 0; j < n && d_diagonal; ++j)
        d_diagonal = heard.noise.col(j).tail(n - 1 - j).squaredNorm() == 0;
    d_scale = (powers.array() > 0).select(powers.array().rsqrt(), 0);
    d_whitened = d_scale.asDiagonal() * heard.covariance * d_scale.asDiagonal();
    d_root.setIdentity(n, n);
    if (!d_diagonal) {
        d_factor = d_scale.asDiagonal() * heard.noise * d_scale.asDiagonal();
        d_factor.diagonal().setConstant(1 + 1e-12);
        if (!cholesky(d_factor))
            return false;
        whiten_rows(d_root, d_factor);
        whiten_rows(d_whitened, d_factor);
        d_whitened.adjointInPlace();
        whiten_rows(d_whitened, d_factor);
    }
    return std::isfinite(d_whitened.squaredNorm());
}

void subspace_splitter::split(noise_model& model, int count, double burst_ratio)
{
    const frame_statistics& heard = model.heard;
    model.rank = model.trained_rank = 0;
    const int live = live_channels(heard);
    if (count <= 0 || live < 2 || !(heard.snapshots >= 2) || !whiten(heard))
        return;
    d_eigen.compute(d_whitened);
    const auto values = d_eigen.values().head(live);
    if (!(values(0) > 0))
        return;
    int rank = std::min(count, live);
    while (rank < live - 1 && values(rank) > burst_ratio * noise_edge(live, heard.snapshots))
        ++rank;
    model.rank = rank;
    model.snr.head(rank) = (values.head(rank).array() - 1).max(1e-3);

    // The thermal power is the harmonic mean of the noise's eigenvalues, where ghosts have no say.
    const double inverse_trace = (d_scale.asDiagonal() * d_root).squaredNorm();
    model.noise_power = (live - heard.ghost_count) / inverse_trace;

    const int columns = std::min(rank + 1, live);
    auto signal = model.signal.leftCols(columns);
    auto filters = model.filters.leftCols(columns);
    if (d_diagonal) {
        signal = filters = d_eigen.vectors().leftCols(columns);
    } else {
        set_product(signal, d_factor, d_eigen.vectors().leftCols(columns));
        set_product(filters, d_root, d_eigen.vectors().leftCols(columns));
    }
    const double amplitude = std::sqrt(model.noise_power);
    for (Eigen::Index i = 0; i < signal.rows(); ++i) {
        signal.row(i) *= d_scale(i) > 0 ? 1 / (d_scale(i) * amplitude) : 0;
        filters.row(i) *= d_scale(i) * amplitude;
    }
    for (int j = 0; j < rank; ++j)
        signal.col(j) *= std::sqrt(model.snr(j));
}

} // namespace gr::subspace
