// SPDX-License-Identifier: GPL-3.0-or-later
#include "sbl_solver.h"

#include <gnuradio/subspace/interruption.h>

#include <algorithm>
#include <numeric>

namespace gr::subspace {

namespace {

constexpr double settled_nats = 0.01;

//! Rounding may leave a sum of covariances just short of definite.
void factorise_loaded(cmatrix& factor, const cmatrix& matrix)
{
    factor = matrix;
    for (double load = 1e-14; !cholesky(factor) && load < 1; load *= 100) {
        factor = matrix;
        factor.diagonal().array() += load * matrix.trace().real();
    }
}

} // namespace

snapshot_group::snapshot_group(matrix_in y) : snapshots(static_cast<double>(y.cols()))
{
    if (y.cols() <= y.rows()) {
        root_rows = y.adjoint() / std::sqrt(snapshots);
        return;
    }
    factorise_loaded(root_rows, sample_covariance(y));
    root_rows.adjointInPlace();
}

sbl_solver::sbl_solver(const cmatrix& atoms) : d_atoms(atoms), d_atom_rows(atoms.adjoint()) {}

void sbl_solver::set_noise(const cmatrix& noise, double nats_per_snapshot)
{
    d_nats = nats_per_snapshot;
    if (d_noise.size() == noise.size() && d_noise == noise)
        return;
    d_noise = noise;
    factorise_loaded(d_noise_factor, noise);
}

void sbl_solver::start(snapshot_group& group) const
{
    group.gamma = product(d_atom_rows, group.root_rows, operand::adjoint).rowwise().squaredNorm();
    group.gamma *= group.root_rows.squaredNorm() / std::max(group.gamma.sum(), 1e-300);
}

void sbl_solver::select_active(const rvector& gamma)
{
    d_set.clear();
    for (Eigen::Index i = 0; i < gamma.size(); ++i)
        if (gamma(i) > 0)
            d_set.push_back(i);
}

// Leaves the active atoms in d_set.
void sbl_solver::factorise(const snapshot_group& group)
{
    constexpr Eigen::Index strip = 12;
    check_interruption();
    select_active(group.gamma);
    const Eigen::Index rows = d_atoms.rows();
    d_scaled.resize(rows, static_cast<Eigen::Index>(d_set.size()));
    for (Eigen::Index k = 0; k < d_scaled.cols(); ++k)
        d_scaled.col(k) = d_atoms.col(d_set[k]) * std::sqrt(group.gamma(d_set[k]));
    d_couplings = d_noise;
    for (Eigen::Index j = 0; j < rows; j += strip) {
        const Eigen::Index width = std::min(strip, rows - j);
        add_product(d_couplings.block(j, j, rows - j, width), d_scaled.bottomRows(rows - j),
                    d_scaled.middleRows(j, width), operand::adjoint);
    }
    factorise_loaded(d_factor, d_couplings);
    d_white_data = group.root_rows;
    whiten_rows(d_white_data, d_factor);
}

// s and q for the atoms of d_set, which ascend.
void sbl_solver::measure()
{
    const auto count = static_cast<Eigen::Index>(d_set.size());
    d_white_atoms.resize(count, d_atoms.rows());
    if (count == d_atom_rows.rows())
        d_white_atoms = d_atom_rows;
    else
        for (Eigen::Index j = 0; j < d_atoms.rows(); ++j)
            for (Eigen::Index k = 0; k < count; ++k)
                std::memcpy(&d_white_atoms(k, j), &d_atom_rows(d_set[k], j), sizeof(cdouble));
    whiten_rows(d_white_atoms, d_factor);
    d_matches.resize(count, d_white_data.rows());
    set_product(d_matches, d_white_atoms, d_white_data, operand::adjoint);
    const auto sum_squares = [count](rvector& sums, const cmatrix& rows) {
        sums.setZero(count);
        for (Eigen::Index j = 0; j < rows.cols(); ++j)
            for (Eigen::Index k = 0; k < count; ++k)
                sums(k) +=
                    rows(k, j).real() * rows(k, j).real() + rows(k, j).imag() * rows(k, j).imag();
    };
    sum_squares(d_s, d_white_atoms);
    sum_squares(d_q, d_matches);
}

void sbl_solver::relax(snapshot_group& group, int passes)
{
    for (int pass = 0; pass < passes; ++pass) {
        factorise(group);
        measure();
        for (Eigen::Index k = 0; k < d_s.size(); ++k) {
            double& gamma = group.gamma(d_set[k]);
            gamma *= d_q(k) / d_s(k);
            // An atom this far under its own uncertainty has no say; `optimise` can recall it.
            if (!(gamma * d_s(k) > 1e-4))
                gamma = 0;
        }
    }
}

void sbl_solver::form_couplings()
{
    const Eigen::Index count = d_white_atoms.rows();
    d_couplings.resize(count, count + d_matches.cols());
    set_product(d_couplings.leftCols(count), d_white_atoms, d_white_atoms, operand::adjoint);
    d_couplings.rightCols(d_matches.cols()) = d_matches;
}

atom_match sbl_solver::coupled_match(Eigen::Index place) const
{
    return { d_couplings(place, place).real(),
             d_couplings.row(place).tail(d_matches.cols()).squaredNorm() };
}

// Moves one gamma to its optimum or to zero, by a rank-one update. Returns the gain in nats.
double sbl_solver::step(snapshot_group& group, Eigen::Index place, bool drop)
{
    double& gamma = group.gamma(d_set[place]);
    const atom_match match = coupled_match(place);
    const double s = match.s;
    if (!(s > 0))
        return 0;
    // The update divides by 1 + change s, so a steep fall is taken in several steps.
    const double change = std::max({ drop ? -gamma : match.best_change(), -gamma, (1e-4 - 1) / s });
    const double gain = d_nats * group.snapshots * match.gain(change);
    if (!drop && !(gain > 1e-3 * settled_nats))
        return 0;
    gamma += change;
    d_column = d_couplings.col(place);
    d_row = d_couplings.row(place);
    add_product(d_couplings, d_column, d_row, operand::plain, -change / (1 + change * s));
    return gain;
}

double sbl_solver::sweep(snapshot_group& group)
{
    double gain = 0;
    for (Eigen::Index place = 0; place < d_couplings.rows(); ++place)
        gain += step(group, place, false);
    return gain;
}

// Makes d_set the active atoms and the most promising others.
void sbl_solver::enlist(const snapshot_group& group, double threshold)
{
    factorise(group);
    std::vector<Eigen::Index> chosen = d_set;
    d_set.resize(d_atoms.cols());
    std::iota(d_set.begin(), d_set.end(), 0);
    measure();

    const auto promise = [&](Eigen::Index i) {
        return group.gamma(i) > 0 ? 0
                                  : d_nats * group.snapshots * atom_match{ d_s(i), d_q(i) }.worth();
    };
    d_set.erase(std::remove_if(d_set.begin(), d_set.end(),
                               [&](Eigen::Index i) { return !(promise(i) > threshold); }),
                d_set.end());
    std::stable_sort(d_set.begin(), d_set.end(), [&](Eigen::Index a, Eigen::Index b) {
        return d_q(a) * d_s(b) > d_q(b) * d_s(a);
    });
    d_set.resize(std::min<std::size_t>(d_set.size(), 10 + d_atoms.rows() / 8));
    d_set.insert(d_set.end(), chosen.begin(), chosen.end());
    d_white_atoms = d_white_atoms(d_set, Eigen::seq(0, d_white_atoms.cols() - 1)).eval();
    d_matches = d_matches(d_set, Eigen::seq(0, d_matches.cols() - 1)).eval();
}

bool sbl_solver::optimise(snapshot_group& group, double threshold, double trial_share)
{
    constexpr int most_rounds = 100;
    constexpr int most_sweeps = 6;
    bool converged = false;
    for (int round = 0; round < most_rounds && !converged; ++round) {
        enlist(group, threshold * trial_share);
        form_couplings();
        double gain = 0;
        for (int i = 0; i < most_sweeps; ++i) {
            check_interruption();
            const double more = sweep(group);
            gain += more;
            if (more < std::max(settled_nats, gain / 20))
                break;
        }
        converged = gain < 2 * threshold * trial_share;
    }
    prune(group, threshold);
    return converged;
}

void sbl_solver::prune(snapshot_group& group, double threshold)
{
    // Each drop makes its neighbours worth more, so they go one by one, the least first.
    for (bool dropped = true; dropped;) {
        factorise(group);
        measure();
        form_couplings();
        dropped = false;
        for (Eigen::Index drops = 0; drops < 8 + d_couplings.rows() / 4; ++drops) {
            Eigen::Index least = -1;
            double least_worth = threshold;
            for (Eigen::Index k = 0; k < d_couplings.rows(); ++k) {
                const double gamma = group.gamma(d_set[k]);
                const double nats = d_nats * group.snapshots * coupled_match(k).worth(gamma);
                if (gamma > 0 && nats < least_worth) {
                    least = k;
                    least_worth = nats;
                }
            }
            if (least < 0)
                break;
            step(group, least, true);
            group.gamma(d_set[least]) = 0;
            dropped = true;
        }
        for (int i = 0; i < 2; ++i)
            for (Eigen::Index k = 0; k < d_couplings.rows(); ++k)
                if (group.gamma(d_set[k]) > 0)
                    step(group, k, false);
    }
}

double sbl_solver::cost(const snapshot_group& group)
{
    factorise(group);
    return d_nats * group.snapshots *
           (2 * d_factor.diagonal().real().array().log().sum() + d_white_data.squaredNorm());
}

void sbl_solver::add_noise_moments(const snapshot_group& group, cmatrix& scatter, cmatrix& share)
{
    factorise(group);
    const cmatrix root = inverse_root(d_factor);
    const cmatrix gain = product(d_noise, root);
    const cmatrix mean = product(gain, d_white_data, operand::adjoint);
    add_product(scatter, mean, mean, operand::adjoint, group.snapshots);
    add_product(share, gain, root, operand::adjoint, group.snapshots);
}

void sbl_solver::posterior(const rvector& gamma, matrix_in y, matrix_out mean,
                           Eigen::Ref<rvector> variance, Eigen::Ref<rvector> bound)
{
    select_active(gamma);
    d_factor = d_noise_factor;
    d_white_data = y.adjoint();
    whiten_rows(d_white_data, d_factor);
    measure();

    cmatrix precision = product(d_white_atoms, d_white_atoms, operand::adjoint);
    d_factor = precision;
    if (cholesky(d_factor))
        bound(d_set) = inverse_root(d_factor).rowwise().squaredNorm();
    else
        bound(d_set).setConstant(std::numeric_limits<double>::infinity());

    precision.diagonal() += gamma(d_set).cwiseInverse();
    factorise_loaded(d_factor, precision);
    const cmatrix root = inverse_root(d_factor);
    variance(d_set) = root.rowwise().squaredNorm();
    const cmatrix found = product(root, product(root.adjoint(), d_matches));
    for (Eigen::Index k = 0; k < found.rows(); ++k)
        mean.row(d_set[k]) = found.row(k);
}

} // namespace gr::subspace
