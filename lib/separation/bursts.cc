// SPDX-License-Identifier: GPL-3.0-or-later
#include "bursts.h"

namespace gr::subspace {

const noise_model& burst_remover::without_bursts(const noise_model& whole)
{
    constexpr double always_on = 0.9; // of the frames
    const frame_statistics& heard = whole.heard;
    const int count = whole.sensed.count;
    if (count <= 0 || count >= whole.rank || whole.trained_rank > 0 ||
        !(heard.steady_snapshots < heard.snapshots) ||
        whole.sensed.eigenvalues(count - 1) < always_on)
        return whole;
    noise_model& steady = *(d_steady = whole);
    steady.heard.leave_out_bursts();
    d_splitter.split(steady, count);
    return steady.rank >= count && steady.rank < whole.rank ? steady : whole;
}

// With R the whole covariance and N the noise, filters G that pass no steady emitter find the
// bursts' waveforms. Their responses are B = (R - N) G diag(snr)^-1/2.
const noise_model& burst_remover::find_bursts(const noise_model& whole)
{
    // A strong burst that is nearly a mixture of the others and the emitters shows only faintly.
    constexpr double just_visible = 1.15;
    const noise_model& steady = *d_steady;
    const int rank = steady.rank;
    d_excess = whole.heard.covariance - whole.heard.noise;
    d_columns =
        steady.signal.leftCols(rank) * steady.snr.head(rank).array().rsqrt().matrix().asDiagonal();
    d_blocking.setIdentity(d_excess.rows(), d_excess.rows());
    add_product(d_blocking, d_columns, steady.filters.leftCols(rank), operand::adjoint, -1);

    noise_model& bursts = *(d_bursts = whole);
    bursts.heard.covariance = whole.heard.noise;
    add_product(bursts.heard.covariance, product(d_blocking, d_excess), d_blocking,
                operand::adjoint);
    d_splitter.split(bursts, 1, just_visible);
    for (int k = 0; k < bursts.rank; ++k) {
        set_product(bursts.signal.col(k), d_excess, bursts.filters.col(k));
        bursts.signal.col(k) *= 1 / (std::sqrt(bursts.snr(k)) * whole.noise_power);
    }
    return bursts;
}

// With the emitters A, the weights of least mean square error are (N + A A^H + B B^H)^-1 A.
void burst_remover::null_bursts(const noise_model& whole, std::vector<resolved_emitter>& emitters)
{
    const frame_statistics& heard = whole.heard;
    const noise_model& bursts = find_bursts(whole);
    const Eigen::Index n = heard.noise.rows();
    const auto count = static_cast<int>(emitters.size());
    d_columns.resize(n, count + bursts.rank);
    for (int j = 0; j < count; ++j)
        d_columns.col(j) = emitters[j].signature * std::sqrt(emitters[j].power);
    d_columns.rightCols(bursts.rank) = bursts.signal.leftCols(bursts.rank);
    d_factor = heard.noise / whole.noise_power;
    add_product(d_factor, d_columns, d_columns, operand::adjoint);
    for (Eigen::Index i = 0; i < n; ++i) // a channel that is left out gets no weight either way
        d_factor(i, i) = heard.noise(i, i) == 0.0 ? 1 : d_factor(i, i) * (1 + 1e-13);
    if (!cholesky(d_factor))
        return;
    d_root.setIdentity(n, n);
    whiten_rows(d_root, d_factor);
    for (resolved_emitter& emitter : emitters) {
        d_whitened = d_root.adjoint().lazyProduct(emitter.signature);
        set_product(emitter.weights, d_root, d_whitened);
        emitter.weights /= d_whitened.squaredNorm();
    }

    for (int k = 0; k < std::min(bursts.rank, whole.rank - count); ++k) {
        resolved_emitter& burst = emitters.emplace_back();
        burst.power = bursts.signal.col(k).squaredNorm() / live_channels(heard);
        burst.signature = bursts.signal.col(k) / std::sqrt(burst.power);
    }
}

} // namespace gr::subspace
