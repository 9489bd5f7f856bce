// SPDX-License-Identifier: GPL-3.0-or-later
#include "waveform_separator.h"

#include "receiver/excerpt.h"
#include "simd/dispatch.h"
#include "simd/moments_kernels.h"
#include "simd/waveform_kernels.h"

namespace gr::subspace {
namespace {

constexpr int lag_count = 5;

//! The cumulants' cost grows with the fourth power of the count.
constexpr int most_for_cumulants = 8;

//! A cumulant of unit Gaussians scatters about twice as much as a covariance, in variance.
constexpr double cumulant_variance = 2;

//! The means of a(t + lag) conj(b(t)), for the lags from 1 on.
Eigen::Matrix<cdouble, 1, lag_count> lagged_means(const sample* a, const sample* b,
                                                  Eigen::Index length)
{
    Eigen::Matrix<cdouble, 1, lag_count> sums;
    simd::kernels<simd::waveform_kernels>().correlate(
        reinterpret_cast<const float*>(a + 1), 1, lag_count, reinterpret_cast<const float*>(b),
        length - lag_count, reinterpret_cast<double*>(sums.data()));
    return sums / static_cast<double>(length - lag_count);
}

//! The place of z_i z_j among the products.
int pair_index(int i, int j) { return std::max(i, j) * (std::max(i, j) + 1) / 2 + std::min(i, j); }

} // namespace

void waveform_separator::moments(const sample_matrix& rows, int count, cmatrix& covariance)
{
    d_rows.resize(count);
    for (int i = 0; i < count; ++i)
        d_rows[i] = reinterpret_cast<const float*>(rows.row(i).data());
    d_mean.resize(count);
    covariance.resize(count, count);
    simd::kernels<simd::moments_kernels>().fast(
        { d_rows.data(), 0, static_cast<std::size_t>(rows.cols()), count,
          reinterpret_cast<double*>(d_mean.data()), reinterpret_cast<double*>(covariance.data()) });
}

void waveform_separator::run(const sample_matrix& beams, int count)
{
    constexpr double faintest = 0.1; // SNR; keeps the noise of a fainter dimension bounded
    moments(beams, count, d_covariance);
    d_eigen.compute(d_covariance);
    const rvector amplitudes = (d_eigen.values().array() - 1).max(faintest).sqrt();
    d_noise = amplitudes.array().square().inverse();
    d_white.resize(count, beams.cols());
    combine_rows(row_pointers(beams).data(),
                 (d_eigen.vectors() * amplitudes.cwiseInverse().asDiagonal()).cast<sample>(),
                 d_white);

    const bool with_cumulants = count <= most_for_cumulants;
    d_matrices.resize(lag_count + (with_cumulants ? count * count : 0), count);
    add_lags(beams);
    if (with_cumulants)
        add_cumulants(lag_count);
    diagonalise_jointly(d_matrices, d_mixing);
    measure_doubts();
    if (with_cumulants)
        use_constant_envelopes();
    d_signatures = product(d_eigen.vectors() * amplitudes.asDiagonal(), d_mixing);
}

// Successive lags of a narrow signal say nearly the same. Whitening them by the Toeplitz matrix of
// the mean autocorrelation leaves matrices that scatter alike, and independently.
void waveform_separator::add_lags(const sample_matrix& beams)
{
    constexpr double rounding = 1e-3; // the ends of the pieces spoil a closer prediction
    const Eigen::Index count = d_white.rows();
    const Eigen::Index length = d_white.cols();
    Eigen::Matrix<cdouble, 1, lag_count> colour = Eigen::Matrix<cdouble, 1, lag_count>::Zero();
    if (beams.rows() > count)
        colour = lagged_means(beams.row(count).data(), beams.row(count).data(), length);

    d_lagged.setZero(count * count, 1 + lag_count);
    Eigen::Matrix<cdouble, 1, 1 + lag_count> mean =
        Eigen::Matrix<cdouble, 1, 1 + lag_count>::Zero();
    for (Eigen::Index j = 0; j < count; ++j)
        for (Eigen::Index i = 0; i < count; ++i) {
            auto entry = d_lagged.row(i + j * count);
            entry.tail<lag_count>() =
                lagged_means(d_white.row(i).data(), d_white.row(j).data(), length);
            if (i != j)
                continue;
            entry(0) = 1 + d_noise(j);
            mean += entry / static_cast<double>(count);
            entry(0) = 1;
            entry.tail<lag_count>() -= d_noise(j) * colour;
        }
    d_toeplitz.setZero(1 + lag_count, 1 + lag_count);
    for (int lag = 0; lag <= lag_count; ++lag)
        d_toeplitz.diagonal(-lag).setConstant(std::conj(mean(lag)) * (lag == 0 ? 1 + rounding : 1));
    if (cholesky(d_toeplitz))
        whiten_rows(d_lagged, d_toeplitz);
    for (int lag = 1; lag <= lag_count; ++lag)
        d_matrices.matrix(lag - 1) = d_lagged.col(lag).reshaped(count, count);
}

// cum(z_i, z_j*, z_l, z_k*) = cov(z_i z_l, z_j z_k) - R_ij R_lk - R_ik R_lj, with R diagonal. The
// covariance of the products takes out their means, which is the term for non-circular signals.
void waveform_separator::add_cumulants(Eigen::Index first)
{
    const auto count = static_cast<int>(d_white.rows());
    d_products.resize(pair_index(count, 0), d_white.cols());
    for (int i = 0; i < count; ++i)
        for (int j = 0; j <= i; ++j)
            d_products.row(pair_index(i, j)) = d_white.row(i).cwiseProduct(d_white.row(j));
    moments(d_products, pair_index(count, 0), d_covariance);
    const auto second = [&](int i, int j) { return i == j ? 1 + d_noise(i) : 0; };
    for (int k = 0; k < count; ++k)
        for (int l = 0; l < count; ++l) {
            const double weight = 1 / std::sqrt(cumulant_variance * second(k, k) * second(l, l));
            auto matrix = d_matrices.matrix(first + k * count + l);
            for (int j = 0; j < count; ++j)
                for (int i = 0; i < count; ++i)
                    matrix(i, j) =
                        weight * (d_covariance(pair_index(i, l), pair_index(j, k)) -
                                  second(i, j) * second(l, k) - second(i, k) * second(l, j));
        }
}

// Turning j into k by b puts b (M_jj - M_kk) off each matrix's diagonal. What is left there shows
// the scatter, and so the variance of b is residual / (contrast x freedom).
void waveform_separator::measure_doubts()
{
    constexpr double freedom = 8;         // of the residual, at its least: for narrow signals
    constexpr double chance_ratio = 0.06; // Gaussians of one spectrum seldom get below this
    d_doubts.setZero(d_matrices.size());
    for (Eigen::Index j = 0; j < d_matrices.size(); ++j)
        for (Eigen::Index k = 0; k < j; ++k) {
            const double contrast = (d_matrices.entry(j, j) - d_matrices.entry(k, k)).squaredNorm();
            const double ratio =
                (d_matrices.entry(j, k).squaredNorm() + d_matrices.entry(k, j).squaredNorm()) /
                contrast;
            for (const Eigen::Index member : { j, k })
                d_doubts(member) =
                    std::max(d_doubts(member), ratio < chance_ratio ? ratio / freedom : 1);
        }
}

// Seeks the unit weights w whose output y has the least kurtosis, E|y|^4 - 2 (E|y|^2)^2, by the
// fixed point w <- -gradient. Noise adds nothing to it, and it is -1 only for a constant envelope.
// Returns the kurtosis plus 1, which is the variance of |y|^2 without the noise.
double waveform_separator::flatten_envelope(cvector& weights) const
{
    constexpr int most_steps = 10;
    const auto count = static_cast<int>(weights.size());
    cvector pairs(d_mean.size()); // conj(y^2) in terms of the products
    cvector gradient(count);
    double kurtosis = 0;
    for (int step = 0; step < most_steps; ++step) {
        for (int i = 0; i < count; ++i)
            for (int l = 0; l <= i; ++l)
                pairs(pair_index(i, l)) = weights(i) * weights(l) * (i == l ? 1.0 : 2.0);
        const cvector moments = product(d_covariance, pairs) + d_mean * d_mean.dot(pairs);
        gradient =
            -2 * (1 + d_noise.dot(weights.cwiseAbs2())) * (1 + d_noise.array()) * weights.array();
        for (int i = 0; i < count; ++i)
            for (int l = 0; l < count; ++l)
                gradient(i) += std::conj(weights(l)) * moments(pair_index(i, l));
        kurtosis = weights.dot(gradient).real();
        make_unit(gradient);
        const bool settled = (gradient + weights).squaredNorm() < 1e-8;
        weights = -gradient;
        if (settled || kurtosis > 0)
            break;
    }
    return kurtosis + 1;
}

// The weights W are no longer unitary then, and the mixing matrix is W^-H = W (W^H W)^-1.
void waveform_separator::use_constant_envelopes()
{
    constexpr double flat = 0.08;         // filtered QPSK has twice this, and Gaussians 1
    constexpr double chance_doubt = 4e-3; // left when the others' envelopes are not constant
    const auto count = static_cast<int>(d_mixing.cols());
    cmatrix all = d_mixing;
    rvector flatness = rvector::Constant(count, flat);
    for (int j = 0; j < count; ++j) {
        cvector weights = d_mixing.col(j);
        const double variance = std::abs(flatten_envelope(weights));
        cvector overlaps = all.adjoint().lazyProduct(weights);
        overlaps(j) = 0;
        if (variance < flat && overlaps.squaredNorm() < 0.5) { // else it has found another one
            all.col(j) = weights;
            flatness(j) = variance;
        }
    }
    cmatrix factor = all.adjoint().lazyProduct(all);
    if (flatness.minCoeff() == flat || !cholesky(factor))
        return;
    const cmatrix root = inverse_root(factor);
    d_mixing = product(product(all, root), root, operand::adjoint);
    const double doubt = flatness.maxCoeff() < flat ? (flatness.maxCoeff() + d_noise.maxCoeff()) /
                                                          static_cast<double>(d_white.cols())
                                                    : chance_doubt;
    d_doubts = (flatness.array() < flat).select(d_doubts.cwiseMin(doubt), d_doubts);
}

} // namespace gr::subspace
