// SPDX-License-Identifier: GPL-3.0-or-later
#include "noise_fit.h"

#include "common/dense.h"
#include "common/hermitian_eigen.h"
#include "grid.h"
#include "receiver/dimension_test.h"

namespace gr::subspace::tiles {
namespace {

//! An eigenvalue this far over the weaker ones is a signal. Ripple stays well under it.
constexpr double signal_over_noise = 1.4;
//! Rare enough among a few hundred stripes, on the Tracy-Widom scale.
constexpr double stripe_quantile = 1;

//! A stripe's whitened covariance, with the dimensions that hold signals brought down to the rest.
struct levelled_stripe {
    cmatrix shape;     //!< of mean eigenvalue 1
    double level = 0;  //!< of the noise
    double excess = 0; //!< the largest eigenvalue over `level`
    int dimension = 0;
};

levelled_stripe level_out(const hermitian_eigen& eigen, int dimension)
{
    const Eigen::Index n = eigen.values().size();
    const double level = std::max(eigen.values().tail(n - dimension).mean(), 1e-30);
    rvector values = eigen.values() / level;
    values.head(dimension).setOnes();
    return { product(eigen.vectors() * values.asDiagonal(), eigen.vectors(), operand::adjoint),
             level, eigen.values()[0] / level, dimension };
}

cmatrix whitened_by(const cmatrix& covariance, const cmatrix& inverse_root)
{
    return product(inverse_root.adjoint(), product(covariance, inverse_root));
}

// 1 / (R^-1)_ii is what the other channels cannot predict of channel i, so signals hardly raise it.
rvector channel_noise(const std::vector<cmatrix>& stripes)
{
    const Eigen::Index n = stripes[0].rows();
    std::vector<std::vector<double>> unpredictable(n);
    for (std::size_t s = 0; s < stripes.size(); s += (stripes.size() + 31) / 32) {
        cmatrix factor = stripes[s];
        const rvector own =
            cholesky(factor) ? rvector(inverse_root(factor).rowwise().squaredNorm().cwiseInverse())
                             : rvector(stripes[s].diagonal().real());
        for (int i = 0; i < n; ++i)
            unpredictable[i].push_back(own[i]);
    }
    return rvector::NullaryExpr(n,
                                [&](Eigen::Index i) { return quantile_of(unpredictable[i], 0.5); });
}

// Gives a channel that has no noise of its own, being dead, a copy or simulated, some in the model.
void add_missing_noise(std::vector<cmatrix>& stripes)
{
    constexpr double precision = 1e-6; // of sums in float
    constexpr double deadest = 1e-4;   // noise of a channel, over the liveliest's
    const auto n = static_cast<double>(stripes[0].rows());
    double mean = 1e-60;
    for (const cmatrix& stripe : stripes)
        mean += stripe.trace().real() / n / static_cast<double>(stripes.size());
    for (cmatrix& stripe : stripes)
        stripe.diagonal().array() += precision * (mean + stripe.diagonal().real().array());
    const rvector noise = channel_noise(stripes);
    for (int i = 0; i < noise.size(); ++i)
        if (noise[i] < deadest * noise.maxCoeff())
            for (cmatrix& stripe : stripes)
                stripe(i, i) += noise.maxCoeff();
}

// Noise from the sky makes the eigenvalues fall off gradually. An emitter leaves a step: 6 dB among
// the stronger half, or 13 dB anywhere. A small array's sky has steps of its own.
int dimension_by_steps(const rvector& values, const rvector& sky)
{
    const Eigen::Index n = values.size();
    for (Eigen::Index j = n - 1; j > 0; --j) {
        const double of_sky = sky.size() > 0 ? 1.5 * sky[j - 1] / sky[j] : 0;
        if (values[j - 1] > std::max(2 * j <= n ? 4.0 : 20.0, of_sky) * values[j])
            return static_cast<int>(j);
    }
    return 0;
}

//! The shape of the noise in the band's quieter stripes.
cmatrix common_shape(const stripe_covariances& stripes, const cmatrix& sky)
{
    constexpr double receiver_share = 0.05; // of the noise, at least
    const rvector root = channel_noise(stripes.matrices).cwiseSqrt();
    const auto n = static_cast<double>(root.size());
    const rvector sky_values = sky.size() > 0
                                   ? rvector(hermitian_eigen(sky).values().array() + receiver_share)
                                   : rvector();
    const rmatrix scale = (root * root.transpose()).cwiseInverse();

    // The quieter a stripe, the less it has off its diagonal.
    std::vector<std::pair<double, cmatrix>> ranked;
    for (const cmatrix& stripe : stripes.matrices) {
        const cmatrix scaled = stripe.cwiseProduct(scale);
        ranked.emplace_back(scaled.norm() / scaled.trace().real(), scaled);
    }
    std::stable_sort(ranked.begin(), ranked.end(),
                     [](const auto& a, const auto& b) { return a.first < b.first; });
    // The very quietest lie outside the tuner's filter, which shuts out the sky.
    cmatrix sum = cmatrix::Zero(root.size(), root.size());
    hermitian_eigen eigen;
    for (std::size_t k = ranked.size() / 8; k <= ranked.size() * 3 / 8; ++k) {
        eigen.compute(ranked[k].second);
        const levelled_stripe stripe =
            level_out(eigen, dimension_by_steps(eigen.values(), sky_values));
        sum += stripe.shape;
    }
    return (sum * (n / sum.trace().real())).cwiseQuotient(scale.cast<cdouble>());
}

//! Of the stripes around one, the median level, and the mean shape of the quieter ones.
cmatrix local_noise(const std::vector<levelled_stripe>& stripes, int at, int reach)
{
    constexpr double faint_signal = 1.08; // times the usual excess
    const band all{ 0, static_cast<int>(stripes.size()) };
    const band around = band{ at, at + 1 }.widened(reach) & all;
    // A median over a window that is even about the stripe follows the filter's edge exactly.
    const band even =
        band{ at, at + 1 }.widened(std::min({ (reach + 1) / 2, at, all.end - 1 - at }));
    std::vector<double> excesses, levels;
    for (int s = around.begin; s < around.end; ++s) {
        excesses.push_back(stripes[s].excess);
        if (even.holds(s))
            levels.push_back(stripes[s].level);
    }
    const double most_excess = faint_signal * quantile_of(excesses, 0.4);
    cmatrix sum = cmatrix::Zero(stripes[0].shape.rows(), stripes[0].shape.rows());
    double count = 0;
    for (int s = around.begin; s < around.end; ++s)
        if (stripes[s].excess <= most_excess) {
            sum += stripes[s].shape;
            ++count;
        }
    return sum * (quantile_of(levels, 0.5) / count);
}

dimension_test stripe_test(const stripe_covariances& stripes)
{
    return dimension_test::tracy_widom(static_cast<int>(stripes.matrices[0].rows()),
                                       stripes.snapshots, stripe_quantile, signal_over_noise);
}

} // namespace

std::vector<cmatrix> fit_noise(stripe_covariances stripes, int reach, const cmatrix& sky)
{
    add_missing_noise(stripes.matrices);
    cmatrix root = common_shape(stripes, sky);
    if (!cholesky(root))
        root.setIdentity();
    const cmatrix whitener = inverse_root(root);

    const dimension_test test = stripe_test(stripes);
    std::vector<levelled_stripe> levelled;
    hermitian_eigen eigen;
    for (const cmatrix& stripe : stripes.matrices) {
        eigen.compute(whitened_by(stripe, whitener));
        levelled.push_back(level_out(eigen, test.apply(eigen.values().data()).dimension));
    }
    std::vector<cmatrix> noise;
    noise.reserve(levelled.size());
    for (int s = 0; s < static_cast<int>(levelled.size()); ++s)
        noise.push_back(
            product(product(root, local_noise(levelled, s, reach)), root, operand::adjoint));
    return noise;
}

bool shows_wide_emitter(const stripe_covariances& whitened)
{
    constexpr double one_channel = 0.8; // a dimension with this share in one is a change of gain
    const dimension_test test = stripe_test(whitened);
    hermitian_eigen eigen;
    int tried = 0;
    int filled = 0;
    for (std::size_t s = 0; s < whitened.matrices.size();
         s += (whitened.matrices.size() + 15) / 16) {
        eigen.compute(whitened.matrices[s]);
        const auto verdict = test.apply(eigen.values().data());
        ++tried;
        filled += verdict.dimension > 0 && std::abs(std::log(verdict.floor)) < std::log(1.5) &&
                  eigen.vectors().col(0).cwiseAbs2().maxCoeff() < one_channel;
    }
    return 4 * filled > 3 * tried;
}

} // namespace gr::subspace::tiles
