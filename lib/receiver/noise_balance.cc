// SPDX-License-Identifier: GPL-3.0-or-later
#include "noise_balance.h"

#include "common/dense.h"
#include "common/hermitian_eigen.h"
#include "common/loaded_inverse.h"

#include <Eigen/Cholesky>

#include <algorithm>

namespace gr::subspace {
namespace {

//! Over a few channels, the emitters' share of the spread may well be this many times its mean.
constexpr double diversity_margin = 3;

//! The noise figures of a radio's channels differ by about 1.5 dB, and now and then by far more.
constexpr double noise_figure_variance = 0.12;
constexpr double prior_degrees = 10;

//! A factor among p noise dimensions gains 2 p nats by chance. It has to gain this much more,
//! and twice that from four channels on, where a wrong balance is the likelier cause,
//! unless an emitter is strong enough over the noise to bring ghosts.
constexpr double factor_surcharge = 3.4;
constexpr double brings_ghosts = 500;

//! Noise that was once plain to see changes far more seldom than an emitter or a ghost comes.
constexpr double cost_of_a_change = 16;

//! Plane waves are as strong at every antenna, so that only the gains set the channels' powers.
constexpr double cost_of_equal_shares = 2;

//! With less of its power in the noise subspace, a channel's noise cannot be read from there.
constexpr double least_leverage = 0.03;

//! In nats: a step's gain that is not worth taking, and the error of predicting it.
constexpr double negligible_gain = 1;
constexpr double prediction_slack = 2;
constexpr double crowded_within = 3;

//! N for each channel at which only eigenvalues of over twice the noise are worth a factor.
constexpr double coarse_weight = 4;

constexpr int most_steps = 24;

rvector centred(rvector values)
{
    values.array() -= values.mean();
    return values;
}

//! Channels differ in log power by their gains, of variance g, and by where the emitters are
//! strong, of variance v. For Rayleigh signatures v follows from the mean squared coherence c, as
//! trigamma(1 / c). So theta is centred on g / (g + v) times the log powers.
struct gain_prior {
    gain_prior(const cmatrix& covariance, double snapshots)
    {
        const auto n = static_cast<double>(covariance.rows());
        const rvector powers = covariance.diagonal().real();
        const rvector inverse = powers.cwiseInverse();
        const double coherence =
            (inverse.dot(covariance.cwiseAbs2().lazyProduct(inverse)) - n) / (n * (n - 1));
        const double by_emitters =
            diversity_margin * coherence * (1 + 0.645 * coherence) + 1 / snapshots;
        centre = centred(powers.array().log());
        const double excess = std::max(centre.squaredNorm() / (n - 1) / by_emitters, 1.0);
        centre *= 1 - 1 / excess;
        variance = noise_figure_variance + (1 - 1 / excess) * by_emitters;
        against_even = (n - 1) / 2 * (excess - 1 - std::log(excess));
    }

    rvector centre;
    double variance;
    double against_even; //!< the log likelihood ratio of that g to g = 0
};

class noise_search
{
public:
    noise_search(const cmatrix& covariance, double snapshots, double tolerance)
        : d_covariance(covariance), d_n(static_cast<int>(covariance.rows())),
          d_prior(covariance, snapshots), d_balanced(d_n, d_n), d_logs(d_n)
    {
        // An excess d gains N d^2 / 2 nats, so this N prices a flaw of 0.65 times the tolerance
        // like a factor. With fewer snapshots than channels, only the prior is left.
        const double flaw = 0.65 * std::log(tolerance);
        d_weight =
            snapshots > d_n ? 1 / (1 / (snapshots - d_n / 2.0) + flaw * flaw / (6 * d_n)) : 0;
    }

    //! Tries the noise as it was. True if that leaves white noise on all channels, and no step
    //! pays.
    bool confirm(const rvector& earlier)
    {
        const bool known = earlier.size() == d_n;
        d_change_cost = known ? cost_of_a_change : 0;
        decompose(known ? rvector(earlier.array().log()) : rvector::Zero(d_n));
        if (d_n > 3 && d_eigen.values()(0) < brings_ghosts * d_eigen.values()(d_n - 1))
            d_surcharge *= 2;
        const int factors =
            keep_best([&](int /*factors*/) { return known ? 0 : d_prior.against_even; });
        return is_confirmed(factors);
    }

    noise_balance take() { return std::move(d_best); }

    void search()
    {
        const rvector held = d_theta;
        const double least = d_least;
        decompose(centred(d_covariance.diagonal().real().array().log()));
        keep_best([](int /*factors*/) { return cost_of_equal_shares; });
        if (d_least < least && is_confirmed(d_best.factors))
            return;

        // 1 / inverse(R)_ii is nearly psi_i when the factors are few.
        for (int start = 0; start < 3; ++start) {
            decompose(start == 0 ? partial_log_variances() : start == 1 ? d_prior.centre : held);
            if (start == 0)
                approach();
            descend();
            if (is_overdetermined())
                break;
        }
        d_best.crowded = price(d_n - 1) < d_least + crowded_within * d_surcharge / factor_surcharge;
        d_best.plain = is_overdetermined();
    }

private:
    int equations(int factors) const { return (d_n - factors) * (d_n - factors) - 1; }

    double price(int factors) const { return factors * (2 * d_n - factors + 1 + d_surcharge); }

    //! Over the m parameters that the equations fix, with a nat for each, as for the factors.
    //! Chance does not satisfy equations to spare, so the more there are, the less the prior has to
    //! say.
    double prior_cost(const rvector& theta, int factors) const
    {
        const double m = std::min(d_n - 1, equations(factors));
        const double distance = (theta - d_prior.centre).squaredNorm() / d_prior.variance;
        const double surprise = (prior_degrees + m) / 2 * std::log1p(distance / prior_degrees);
        return std::max(m, 1.0) + (equations(factors) > d_n
                                       ? surprise * (d_n - 1) / equations(factors)
                                       : surprise + d_change_cost);
    }

    bool sees_all_channels() const
    {
        const auto noise = d_best.vectors.rightCols(d_n - d_best.factors);
        return noise.rowwise().squaredNorm().minCoeff() > least_leverage;
    }

    bool is_confirmed(int factors)
    {
        return d_best.plain = factors + 1 < d_n && sees_all_channels() && !plan(factors) &&
                              !(factors > 0 && plan(factors - 1));
    }

    bool is_overdetermined() const
    {
        return equations(d_best.factors) > d_n && sees_all_channels();
    }

    rvector partial_log_variances() const
    {
        const rvector precision = loaded_inverse(d_covariance).diagonal().real();
        return precision.minCoeff() > 0 ? centred(-precision.array().log()) : d_prior.centre;
    }

    void decompose(const rvector& theta)
    {
        d_theta = theta;
        const rvector unit = (-0.5 * theta).array().exp();
        d_balanced = unit.asDiagonal() * d_covariance * unit.asDiagonal();
        d_eigen.compute(d_balanced);
        d_logs = d_eigen.values().cwiseMax(covariance_loading * d_eigen.values()(0)).array().log();
    }

    //! The k with the least J at the present theta, and that J.
    template <class Prior>
    std::pair<int, double> best_order(double weight, Prior prior) const
    {
        std::pair<int, double> best(0, HUGE_VAL);
        double sum = 0;
        double log_sum = 0;
        for (int k = d_n - 1; k >= 0; --k) {
            const double p = d_n - k;
            sum += std::max(d_eigen.values()(k), covariance_loading * d_eigen.values()(0));
            log_sum += d_logs(k);
            const double cost = weight * (p * std::log(sum / p) - log_sum) + price(k) + prior(k);
            if (cost < best.second)
                best = { k, cost };
        }
        return best;
    }

    template <class Prior>
    int keep_best(Prior prior)
    {
        const auto [factors, cost] = best_order(d_weight, prior);
        if (cost < d_least || d_best.powers.size() == 0) {
            d_least = cost;
            d_best = { d_theta.array().exp(), factors, d_eigen.values(), d_eigen.vectors() };
        }
        return factors;
    }

    //! A Gauss-Newton step for k factors. With V the p weakest eigenvectors and e their centred
    //! log eigenvalues, the misfit after a step s is N |diag(e) - V^H diag(s) V|^2 / 2, up to a
    //! scale. Returns whether the step is worth taking and may beat the best fit.
    bool plan(int factors)
    {
        const int p = d_n - factors;
        const auto noise = d_eigen.vectors().rightCols(p);
        const rvector excess = centred(d_logs.tail(p));
        const rvector slope = d_weight * noise.cwiseAbs2().lazyProduct(excess);
        set_product(d_balanced, noise, noise, operand::adjoint);
        const rvector leverage = d_balanced.diagonal().real();
        d_curvature =
            d_weight * (d_balanced.cwiseAbs2() - leverage.lazyProduct(leverage.transpose()) / p);

        const rvector off_centre = d_theta - d_prior.centre;
        const double pull = (prior_degrees + std::min(d_n - 1, equations(factors))) /
                            (prior_degrees * d_prior.variance + off_centre.squaredNorm());
        d_curvature.diagonal().array() += pull;
        d_step = d_solver.compute(d_curvature).solve(slope - pull * off_centre);
        d_curvature.diagonal().array() -= pull;

        const double before = d_weight * excess.squaredNorm() / 2;
        const double after = before - d_step.dot(slope - d_curvature.lazyProduct(d_step) / 2) +
                             prior_cost(d_theta + d_step, factors);
        d_gain = before + prior_cost(d_theta, factors) - after;
        return after + price(factors) < d_least + (d_step.norm() > 1 ? prediction_slack : 0);
    }

    void take_step() { decompose(d_theta + d_step / std::max(d_step.cwiseAbs().maxCoeff(), 1.0)); }

    //! Steps for the plain factors alone, lest what is still wrong with theta pass for weak ones.
    void approach()
    {
        for (int step = 0; step < 2; ++step) {
            const int plain =
                best_order(std::min(d_weight, coarse_weight * d_n), [](int) { return 0; }).first;
            if (plain + 1 == d_n)
                return;
            plan(plain);
            if (d_gain < d_n)
                return;
            take_step();
        }
    }

    //! Fits as many factors as seem to be there, then one fewer, for as long as that may pay.
    void descend()
    {
        for (int step = 0, aim = d_n - 1; step < most_steps; ++step) {
            aim = std::min(aim, keep_best([&](int k) { return prior_cost(d_theta, k); }));
            const bool unfinished = aim + 1 < d_n && plan(aim) && d_gain > negligible_gain;
            if (!unfinished && (aim == 0 || !plan(--aim)))
                return;
            take_step();
        }
    }

    const cmatrix& d_covariance;
    int d_n;
    gain_prior d_prior;
    double d_weight; //!< N

    rvector d_theta;
    cmatrix d_balanced;
    hermitian_eigen d_eigen;
    rvector d_logs; //!< of the eigenvalues
    rmatrix d_curvature;
    Eigen::LLT<rmatrix> d_solver;
    rvector d_step;
    double d_gain = 0;
    double d_change_cost = 0;
    double d_surcharge = factor_surcharge;

    noise_balance d_best;
    double d_least = HUGE_VAL; //!< its J
};

} // namespace

noise_balance balance_noise(const cmatrix& covariance, double snapshots, double tolerance,
                            const rvector& earlier)
{
    noise_search fit(covariance, snapshots, tolerance);
    if (!fit.confirm(earlier))
        fit.search();
    return fit.take();
}

noise_balance confirm_noise(const cmatrix& covariance, double snapshots, double tolerance,
                            const rvector& earlier)
{
    noise_search fit(covariance, snapshots, tolerance);
    fit.confirm(earlier);
    return fit.take();
}

} // namespace gr::subspace
