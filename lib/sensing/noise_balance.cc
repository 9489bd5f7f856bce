// SPDX-License-Identifier: GPL-3.0-or-later
#include "noise_balance.h"

#include "common/hermitian_eigen.h"
#include "common/loaded_inverse.h"
#include "dimension_test.h"

#include <Eigen/Cholesky>

#include <algorithm>
#include <optional>

namespace gr::subspace {
namespace {

constexpr double three_db = 0.6908;
constexpr double unequal_gains = 5;

cmatrix unit_trace_inverse(const cmatrix& matrix)
{
    const cmatrix inverse = loaded_inverse(matrix);
    return inverse * (1 / std::max(inverse.trace().real(), 1e-300));
}

class factor_model
{
public:
    explicit factor_model(cmatrix covariance) : d_covariance(std::move(covariance)) {}

    void start_at(const rvector& powers)
    {
        d_log_powers = powers.array().log();
        decompose();
    }

    //! Scoring steps that even out the eigenvalues beyond `factors`. A `bounded` fit stays within
    //! 3 dB of its start: with more freedom than equations it would swallow an emitter.
    void fit(Eigen::Index factors, bool bounded)
    {
        const Eigen::Index rest = d_covariance.rows() - factors;
        const rvector start = d_log_powers;
        for (int pass = 0; pass < 6; ++pass) {
            const auto vectors = d_eigen.vectors().rightCols(rest);
            rvector excess =
                d_eigen.values().tail(rest).cwiseMax(1e-13 * d_eigen.values()(0)).array().log();
            excess.array() -= excess.mean();
            rmatrix information = (vectors * vectors.adjoint()).cwiseAbs2();
            information.diagonal().array() += 0.02;
            const rvector step = information.llt().solve(vectors.cwiseAbs2() * excess);
            d_log_powers += step.cwiseMax(-1).cwiseMin(1);
            if (bounded) {
                rvector moved = d_log_powers - start;
                moved.array() -= (moved.maxCoeff() + moved.minCoeff()) / 2;
                d_log_powers = start + moved.cwiseMax(-three_db).cwiseMin(three_db);
            }
            decompose();
            if (step.cwiseAbs().maxCoeff() < 0.01)
                break;
        }
    }

    const double* eigenvalues() const { return d_eigen.values().data(); }
    rvector powers() const { return (d_log_powers.array() - d_log_powers.mean()).exp(); }
    bool is_even() const
    {
        return d_log_powers.maxCoeff() - d_log_powers.minCoeff() < 1.99 * three_db;
    }
    bool is_at_bounds() const { return d_log_powers.maxCoeff() == three_db; }

private:
    void decompose()
    {
        const rvector unit = (-0.5 * d_log_powers).array().exp();
        d_eigen.compute(unit.asDiagonal() * d_covariance * unit.asDiagonal());
    }

    cmatrix d_covariance;
    rvector d_log_powers;
    hermitian_eigen d_eigen;
};

} // namespace

rvector balance_noise(const std::vector<cmatrix>& covariances, double snapshots, double tolerance,
                      const rvector& earlier)
{
    // In a harmonic mean gain steps cancel, and a burst has only a bounded say.
    const auto n = static_cast<int>(covariances.front().rows());
    cmatrix precision = cmatrix::Zero(n, n);
    for (const cmatrix& covariance : covariances)
        precision += unit_trace_inverse(covariance);
    if (!(precision.diagonal().real().minCoeff() > 0))
        return rvector::Ones(n);
    const cmatrix typical = unit_trace_inverse(precision);

    const double pooled = static_cast<double>(covariances.size()) * std::max(snapshots - n, 1.0);
    const auto exactly_white = dimension_test::tracy_widom(n, pooled, 0, 1);
    const auto nearly_white = dimension_test::tracy_widom(n, pooled, 1.314, std::sqrt(tolerance));

    // An emitter that is strong on one antenna passes for noise there. So a very uneven fit has to
    // be exact, or else the only one.
    std::optional<rvector> uneven;
    factor_model model(typical);
    model.start_at(typical.diagonal().real());
    for (int factors = 0;;) {
        const int missing = nearly_white.apply(model.eigenvalues()).dimension - factors;
        const bool exact = exactly_white.apply(model.eigenvalues()).dimension <= factors;
        if (missing <= 0 && (model.is_even() || (exact && (!uneven || model.is_at_bounds()))))
            return model.powers();
        if (uneven || n == 2)
            return uneven.value_or(model.powers());
        if (missing <= 0 && !model.is_at_bounds())
            uneven = model.powers();
        if (factors == n - 2)
            break;
        factors += factors == 0 ? 1 : std::clamp(missing / 3, 1, n - 2 - factors);
        const bool identifiable = (n - factors) * (n - factors) >= n + 4;
        model.start_at(identifiable ? rvector(precision.diagonal().real().cwiseInverse())
                                    : rvector::Ones(n));
        model.fit(factors, !identifiable);
    }
    if (uneven)
        return *uneven;

    // Too many emitters to fit the noise freely. It may still be as it was with fewer, or follow
    // the channels' gains.
    for (const rvector& guess : { earlier, rvector(typical.diagonal().real()) }) {
        if (guess.size() != n)
            continue;
        model.start_at(guess);
        if (nearly_white.apply(model.eigenvalues()).dimension < n - 1)
            return model.powers();
    }
    // Channels this far apart have unequal gains, though the emitters blur how unequal.
    if (const rvector powers = typical.diagonal().real();
        powers.maxCoeff() > unequal_gains * powers.minCoeff()) {
        model.start_at(powers);
        model.fit(n - 2, true);
        if (exactly_white.apply(model.eigenvalues()).dimension < n - 1)
            return model.powers();
    }
    // With n - 1 emitters the last fit has only worn the weakest of them down.
    return rvector::Ones(n);
}

} // namespace gr::subspace
