// SPDX-License-Identifier: GPL-3.0-or-later
#include "common/require.h"
#include "noise_learning.h"

#include <gnuradio/subspace/recovery/sparse_recovery.h>

#include <utility>

namespace gr::subspace {

namespace {

constexpr int relaxing_passes = 11;

bool is_real(const cmatrix& matrix) { return matrix.imag().isZero(0); }

void check_rows(const char* name, const cmatrix& matrix, Eigen::Index rows)
{
    if (matrix.rows() != rows)
        refuse(name, " has ", matrix.rows(), " rows, but the dictionary has ", rows);
    if (!matrix.allFinite())
        refuse(name, " holds NaN or infinity, but must be finite");
}

const cmatrix& checked_dictionary(const cmatrix& dictionary)
{
    require_range("rows of the dictionary", dictionary.rows(), 1, max_dictionary_rows);
    require_range("atoms in the dictionary", dictionary.cols(), 1,
                  std::floor(max_dictionary_entries / static_cast<double>(dictionary.rows())));
    check_rows("the dictionary", dictionary, dictionary.rows());
    return dictionary;
}

//! A given covariance, raised by what it takes to cover its own rounding.
cmatrix checked_noise(const cmatrix& noise, Eigen::Index rows)
{
    check_rows("noise", noise, rows);
    if (noise.cols() != rows || (noise - noise.adjoint()).norm() > 1e-4 * noise.norm())
        refuse("noise must be a Hermitian matrix of ", rows, " by ", rows);
    const double power = noise.trace().real() / static_cast<double>(rows);
    if (as_reals(noise).isZero(0))
        return noise;
    for (const double load : { 1e-13, 1e-9, 1e-7, 1e-6, 1e-5, 1e-4 }) {
        cmatrix raised = (noise + noise.adjoint()) / 2;
        raised.diagonal().array() += load * power;
        cmatrix factor = raised;
        raised.diagonal().array() += load * power;
        if (cholesky(factor))
            return raised;
    }
    refuse("noise has a negative eigenvalue, but must be a covariance");
}

//! The priors of all snapshots, and the noise that goes with them.
struct explanation {
    std::vector<snapshot_group> groups;
    noise_estimate noise;
    bool converged = true;
};

} // namespace

noise_kind noise_kind_named(const std::string& name)
{
    return static_cast<noise_kind>(
        require_choice("noise", name, { "white", "diagonal", "low_rank" }));
}

support_kind support_kind_named(const std::string& name)
{
    return static_cast<support_kind>(
        require_choice("support", name, { "auto", "shared", "per_snapshot" }));
}

// Inside, atoms have unit length and the data unit power.
class sparse_recovery::state
{
public:
    state(const cmatrix& dictionary, const sparse_settings& settings)
        : d_settings(settings), d_lengths(dictionary.colwise().norm()),
          d_scales((d_lengths.array() > 0).select(d_lengths.cwiseInverse(), 0)),
          d_atoms(dictionary * d_scales.asDiagonal()), d_solver(d_atoms)
    {
        settings.rank_rule.check();
        if (settings.noise_covariance.size() > 0 && settings.training.size() > 0)
            refuse("both a noise covariance and training are given, but one is enough");
        if (settings.noise_covariance.size() > 0)
            d_known = { checked_noise(settings.noise_covariance, d_atoms.rows()), 0 };
        if (settings.training.size() > 0) {
            check_rows("training", settings.training, d_atoms.rows());
            d_known = low_rank_plus_floor(sample_covariance(settings.training),
                                          static_cast<double>(settings.training.cols()),
                                          settings.rank_rule);
        }
    }

    sparse_result solve(const cmatrix& y)
    {
        check_rows("y", y, d_atoms.rows());
        require_range("snapshots in y", y.cols(), 1,
                      std::floor(max_coefficients /
                                 static_cast<double>(std::max(d_atoms.rows(), d_atoms.cols()))));
        const double level = as_reals(y).stableNorm() / std::sqrt(static_cast<double>(y.size()));
        d_level = level > 0 ? level : 1;
        d_y = y / d_level;
        d_nats = is_real(y) && is_real(d_atoms) ? 0.5 : 1;
        return conclude(explain());
    }

private:
    //! About the most that chance gives a few of the atoms. Estimated noise needs more, lest the
    //! false atoms eat it.
    double threshold(bool noise_is_known) const
    {
        return std::max(1.0, std::log(static_cast<double>(d_atoms.cols())) +
                                 (noise_is_known ? -1.2 : 0.5));
    }

    explanation explain()
    {
        if (d_settings.support == support_kind::per_snapshot)
            return *explain_as(false, true);
        const bool must_share = d_settings.support == support_kind::shared || d_y.cols() == 1;
        std::optional<explanation> shared = explain_as(true, must_share);
        if (must_share || (shared && looks_shared(*shared)))
            return *shared;
        explanation own = *explain_as(false, true);
        return shared && description_length(*shared) < description_length(own) ? *shared : own;
    }

    //! Few atoms, each at a steady level, where atoms that come and go have heavy tails.
    bool looks_shared(const explanation& shared)
    {
        const rvector& gamma = shared.groups[0].gamma;
        const Eigen::ArrayXXd powers = conclude(shared).x.cwiseAbs2() / (d_level * d_level);
        const double steady = powers.rowwise().mean().square().sum();
        const double kurtosis = powers.square().rowwise().mean().sum() / steady;
        const auto snapshots = static_cast<double>(d_y.cols());
        return steady > 0 && 2 * (gamma.array() > 0).count() <= d_atoms.rows() &&
               kurtosis < std::min(2 + 1 / d_nats, 0.6 * snapshots);
    }

    //! The negative log evidence, and the nats that it takes to name each atom and its gamma.
    double description_length(const explanation& found)
    {
        d_solver.set_noise(found.noise.covariance, d_nats);
        double nats = 0;
        for (const snapshot_group& group : found.groups) {
            const auto active = static_cast<double>((group.gamma.array() > 0).count());
            const double choices = static_cast<double>(d_atoms.cols()) / std::max(1.0, active);
            nats += d_solver.cost(group) +
                    active * (std::log(choices) + 2 + std::log(group.snapshots) / 2);
        }
        return nats;
    }

    //! Gives nothing only if the data show no shared support and `insist` is false.
    std::optional<explanation> explain_as(bool shared, bool insist)
    {
        explanation found;
        for (Eigen::Index l = 0; l < (shared ? 1 : d_y.cols()); ++l)
            found.groups.emplace_back(d_y.middleCols(l, shared ? d_y.cols() : 1));
        if (d_known) {
            found.noise = { d_known->covariance / d_level / d_level, d_known->rank };
            found.noise.covariance.diagonal().array() += least_noise;
            fit_under_known_noise(found);
            if (d_settings.training.size() > 0 && 4 * d_y.cols() > d_settings.training.cols() &&
                d_noiseless_rows < 1)
                pool_with_training(found);
            return found;
        }
        if (shared && d_settings.noise == noise_kind::low_rank) {
            if (auto noise =
                    split_signal_subspace(d_atoms, found.groups[0], d_settings.rank_rule)) {
                found.noise = *noise;
                d_solver.set_noise(noise->covariance, d_nats);
                found.converged = d_solver.optimise(found.groups[0], threshold(false));
                return found;
            }
            if (!insist)
                return std::nullopt;
        }
        fit_with_noise(found);
        return found;
    }

    void fit_under_known_noise(explanation& found)
    {
        d_solver.set_noise(found.noise.covariance, d_nats);
        d_noiseless_rows = d_solver.rows_with_noise_under(1e-6);
        for (snapshot_group& group : found.groups) {
            if (found.groups.size() > 1 || !follows_last(group)) {
                found.converged = fit_afresh(group, found.noise.covariance) && found.converged;
            }
            if (found.groups.size() == 1)
                d_last_gamma = group.gamma;
        }
    }

    //! Noiseless rows allow an exact fit by fewer atoms than there are such rows, so an answer with
    //! more has missed it. Further starts, under a higher floor, often find it.
    bool fit_afresh(snapshot_group& group, const cmatrix& noise)
    {
        // Under noise in every row, a few atoms are found as surely one by one, and far sooner.
        if (d_noiseless_rows < 1) {
            group.gamma.setZero(d_atoms.cols());
            if (d_solver.optimise(group, threshold(true), 0.5) &&
                4 * (group.gamma.array() > 0).count() <= d_atoms.rows())
                return true;
        }
        d_solver.start(group);
        d_solver.relax(group, relaxing_passes);
        bool converged = d_solver.optimise(group, threshold(true));
        for (const double floor : { 0.0, 1e-3, 1e-2 }) {
            const auto active = static_cast<double>((group.gamma.array() > 0).count());
            if (d_noiseless_rows < 1 || active < 0.9 * d_noiseless_rows ||
                active > 2 * d_noiseless_rows)
                break;
            snapshot_group other = group;
            d_solver.set_noise(noise + floor * cmatrix::Identity(noise.rows(), noise.rows()),
                               d_nats);
            d_solver.start(other);
            d_solver.relax(other, 3 * relaxing_passes);
            d_solver.set_noise(noise, d_nats);
            const bool other_converged = d_solver.optimise(other, threshold(true));
            if (d_solver.cost(other) < d_solver.cost(group) - 10) {
                group = other;
                converged = other_converged;
            }
        }
        return converged;
    }

    //! The snapshots' residuals are more samples of the trained noise.
    void pool_with_training(explanation& found)
    {
        for (int round = 0; round < 2; ++round) {
            for (int i = 0; i < 3; ++i) {
                found.noise = pool_noise(d_solver, found.groups, d_settings.training / d_level,
                                         d_settings.rank_rule);
                d_solver.set_noise(found.noise.covariance, d_nats);
            }
            for (snapshot_group& group : found.groups)
                d_solver.optimise(group, threshold(true));
        }
    }

    //! A start from the last answer is believed if it ends on few atoms, mostly the same ones.
    bool follows_last(snapshot_group& group)
    {
        const Eigen::Index before = (d_last_gamma.array() > 0).count();
        if (before == 0)
            return false;
        group.gamma = d_last_gamma;
        if (!d_solver.optimise(group, threshold(true)))
            return false;
        const auto active = group.gamma.array() > 0;
        return 4 * (active && d_last_gamma.array() == 0).count() <= before &&
               4 * active.count() <= d_atoms.rows();
    }

    void fit_with_noise(explanation& found)
    {
        constexpr int most_rounds = 60;
        const Eigen::Index rows = d_atoms.rows();
        const cmatrix covariance = sample_covariance(d_y);
        noise_kind kind = d_settings.noise;
        if (kind == noise_kind::low_rank && d_y.cols() < 4)
            kind = noise_kind::white;
        cmatrix& noise = found.noise.covariance;
        if (kind == noise_kind::low_rank)
            noise =
                low_rank_plus_floor(covariance, static_cast<double>(d_y.cols()), {}).covariance / 2;
        else if (kind == noise_kind::diagonal)
            noise = ((covariance.diagonal().array() + 1) / 10).matrix().asDiagonal();
        else
            noise = cmatrix::Identity(rows, rows) / 10;
        noise.diagonal().array() += least_noise;

        double cost = std::numeric_limits<double>::infinity();
        found.converged = false;
        for (int round = 0; round < most_rounds && !found.converged; ++round) {
            d_solver.set_noise(noise, d_nats);
            const double before = std::exchange(cost, 0);
            for (snapshot_group& group : found.groups) {
                if (round == 0) {
                    d_solver.start(group);
                    d_solver.relax(group, relaxing_passes);
                }
                d_solver.optimise(group, threshold(false));
                cost += d_solver.cost(group);
            }
            found.converged =
                std::abs(before - cost) < 0.02 * static_cast<double>(found.groups.size());
            for (int i = 0; i < 3 && !found.converged; ++i) {
                found.noise = reestimate_noise(d_solver, found.groups, kind, d_settings.rank_rule);
                d_solver.set_noise(noise, d_nats);
            }
        }
    }

    sparse_result conclude(const explanation& found)
    {
        const Eigen::Index atoms = d_atoms.cols();
        const auto groups = static_cast<Eigen::Index>(found.groups.size());
        const Eigen::Index width = d_y.cols() / groups;
        sparse_result result;
        result.x.setZero(atoms, d_y.cols());
        result.variance.setZero(atoms, d_y.cols());
        result.gamma.setZero(atoms);
        const rvector unit = d_scales * d_level;

        d_solver.set_noise(found.noise.covariance, d_nats);
        for (Eigen::Index g = 0; g < groups; ++g) {
            rvector variance = rvector::Zero(atoms);
            rvector bound = variance;
            d_solver.posterior(found.groups[g].gamma, d_y.middleCols(g * width, width),
                               result.x.middleCols(g * width, width), variance, bound);
            result.variance.middleCols(g * width, width).colwise() +=
                variance.cwiseProduct(unit.cwiseAbs2());
            result.gamma += found.groups[g].gamma.cwiseProduct(unit.cwiseAbs2());
            result.crb += bound.dot(unit.cwiseAbs2());
        }
        result.x = unit.asDiagonal() * result.x;
        result.gamma /= static_cast<double>(groups);
        result.crb /= static_cast<double>(groups);
        result.noise_covariance = d_settings.noise_covariance.size() > 0
                                      ? d_settings.noise_covariance
                                      : found.noise.covariance * (d_level * d_level);
        result.noise_rank = found.noise.rank;
        result.shared_support = groups == 1;
        result.converged = found.converged;
        return result;
    }

    sparse_settings d_settings;
    rvector d_lengths, d_scales;
    cmatrix d_atoms;
    sbl_solver d_solver;
    std::optional<noise_estimate> d_known;
    cmatrix d_y;
    double d_level = 1;
    double d_nats = 1;
    double d_noiseless_rows = 0;
    rvector d_last_gamma;
};

sparse_recovery::sparse_recovery(const cmatrix& dictionary, const sparse_settings& settings)
    : d_state(std::make_unique<state>(checked_dictionary(dictionary), settings))
{
}

sparse_recovery::~sparse_recovery() = default;

sparse_result sparse_recovery::solve(const cmatrix& y) { return d_state->solve(y); }

} // namespace gr::subspace
