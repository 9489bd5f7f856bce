// SPDX-License-Identifier: GPL-3.0-or-later
#include "path_fit.h"

#include "sparse/evidence.h"

#include <gnuradio/subspace/interruption.h>

namespace gr::subspace {

namespace {

//! Rounding in the covariance, and in the fit, is below this share of a signature's power.
constexpr double finest_error = 1e-12;
constexpr double settled_nats = 2e-3;
constexpr int most_steps = 40;

template <class Matrix>
void make_room(Matrix& matrix, Eigen::Index rows, Eigen::Index columns)
{
    if (matrix.rows() < rows || matrix.cols() < columns)
        matrix.resize(std::max(rows, matrix.rows()), std::max(columns, matrix.cols()));
}

} // namespace

void path_fit::pose(manifold& array, matrix_in targets, matrix_in others, double sampling)
{
    d_array = &array;
    d_size = array.size();
    d_other_count = static_cast<int>(others.cols());
    d_target_count = static_cast<int>(targets.cols());
    make_room(d_targets, d_size, d_target_count);
    make_room(d_others, d_size, d_other_count);
    d_targets.topLeftCorner(d_size, d_target_count) = targets;
    d_others.topLeftCorner(d_size, d_other_count) = others;
    d_energy = targets.squaredNorm();
    d_sampling = std::max(sampling, finest_error * d_energy);
    d_leaked = 0;
}

void path_fit::place(const atoms& paths, double epsilon)
{
    d_paths = paths;
    const int room = std::max(path_count(), 3); // most fits never need more
    const int angles = room * d_array->angles();
    const int height = d_size + d_other_count + room;
    make_room(d_basis, height, d_other_count + room);
    make_room(d_errors, height, d_target_count);
    make_room(d_slopes, height, angles);
    make_room(d_along, d_other_count + room, 1);
    make_room(d_steering, d_size, room);
    make_room(d_inverse, room, room);
    make_room(d_gains, room, d_target_count);
    make_room(d_fisher, angles, angles);
    make_room(d_factor, angles, angles);
    make_room(d_gradient, angles, 1);
    make_room(d_step, angles, 1);

    d_epsilon = std::max(epsilon, d_sampling);
    d_log_det_q = d_array->elements() * std::log(d_epsilon);
    d_absorbed = 0;
    for (int k = 0; k < d_other_count; ++k) {
        d_basis.col(k).head(d_size) = d_others.col(k).head(d_size);
        d_log_det_q += std::log(add_column(k, 1, nullptr) / d_epsilon);
        d_absorbed += d_basis.col(k).head(d_size).squaredNorm();
    }
    d_cost = evaluate();
}

// A step of Gram-Schmidt on a column of B whose top is filled in. Returns its R entry, squared.
double path_fit::add_column(int at, double prior_variance, cdouble* parts)
{
    auto column = d_basis.col(at).head(rows());
    column.tail(columns()).setZero();
    column(d_size + at) = std::sqrt(d_epsilon / prior_variance);
    remove_parts(column.data(), d_basis, at, rows(), parts);
    const double square = column.squaredNorm();
    column *= 1 / std::sqrt(square);
    return square;
}

// det Sigma = det Q  prod_k R_kk^2 gamma_k / epsilon
double path_fit::evaluate()
{
    const int count = path_count();
    const auto along_atoms = d_along.segment(d_other_count, count);
    double log_det = d_log_det_q;
    for (int k = 0; k < count; ++k) {
        d_array->response().steer(d_paths[k].direction, &d_steering(0, k));
        d_basis.col(d_other_count + k).head(d_size) = d_steering.col(k).head(d_size);
        const double square = add_column(d_other_count + k, d_paths[k].gamma, d_along.data());
        log_det += std::log(square * d_paths[k].gamma / d_epsilon);
        const double reciprocal = 1 / std::sqrt(square);
        d_inverse.row(k).head(k).setZero();
        d_inverse(k, k) = reciprocal;
        for (int i = 0; i < k; ++i)
            d_inverse(i, k) =
                -reciprocal * (d_inverse.row(i).head(k) * along_atoms.head(k)).value();
    }

    double priors = 0;
    d_residual = 0;
    for (int t = 0; t < d_target_count; ++t) {
        auto error = d_errors.col(t).head(rows());
        error.head(d_size) = d_targets.col(t).head(d_size);
        error.tail(columns()).setZero();
        remove_parts(error.data(), d_basis, columns(), rows(), d_along.data());
        d_residual += error.head(d_size).squaredNorm();
        priors += error.tail(columns()).squaredNorm();
        for (int k = 0; k < count; ++k)
            d_gains(k, t) =
                -error(d_size + d_other_count + k) * std::sqrt(d_paths[k].gamma / d_epsilon);
    }
    d_leaked = d_errors.col(0).segment(d_size, d_other_count).squaredNorm() / d_epsilon;
    return d_target_count * log_det + (d_residual + priors) / d_epsilon;
}

// Returns the nats that it promises. Each of two close atoms may be worthless beside the other, so
// no gamma falls far in one step.
double path_fit::update_gammas()
{
    constexpr double steepest_fall = 0.75;
    double promise = 0;
    for (int k = 0; k < path_count(); ++k) {
        double& gamma = d_paths[k].gamma;
        const double variance = d_epsilon * d_inverse.row(k).head(path_count()).squaredNorm();
        const auto match = atom_match::from_posterior(gamma, variance, power(k) / d_target_count);
        if (!(match.s * gamma > 1e-3))
            continue; // it has no say any more
        const double change = std::max(match.best_change(), -steepest_fall * gamma);
        promise += d_target_count * match.gain(change);
        gamma += change;
    }
    return promise;
}

// With d the slope of atom k's response and c its gain, in units of 2 / epsilon:
// gradient = Re(c e^H d) - L epsilon gamma Re(a^H Sigma^-1 d), and Fisher = Re(conj(c d) c' d'),
// where d counts only beyond the basis.
void path_fit::linearise()
{
    const int angles = d_array->angles();
    const int count = path_count();
    const auto gains = [&](int parameter) {
        return d_gains.row(parameter / angles).head(d_target_count);
    };
    for (int p = 0; p < parameters(); ++p) {
        const int k = p / angles;
        const unit_vector& direction = d_paths[k].direction;
        auto slope = d_slopes.col(p).head(rows());
        d_array->response().slope(direction, &d_steering(0, k),
                                  d_array->tangent(direction, p % angles), slope.data());
        slope.tail(columns()).setZero();
        remove_parts(slope.data(), d_basis, columns(), rows(), d_along.data());
        const cdouble regression =
            (d_inverse.row(k).head(count) * d_along.segment(d_other_count, count)).value();
        d_gradient(p) = -d_target_count * d_epsilon * regression.real();
        for (int t = 0; t < d_target_count; ++t)
            d_gradient(p) += (d_errors.col(t).head(rows()).dot(slope) * gains(p)(t)).real();
        for (int q = 0; q <= p; ++q)
            d_fisher(p, q) =
                (d_slopes.col(q).head(rows()).dot(slope) * gains(q).dot(gains(p))).real();
    }
}

//! The most that an entry on the Fisher matrix's diagonal can be.
double path_fit::steepest(int parameter) const
{
    return d_array->elements() * d_array->sharpness() * d_array->sharpness() *
           (power(parameter / d_array->angles()) + d_epsilon * finest_error);
}

//! Cholesky's factor of the Fisher matrix, with `load(p)` added to its diagonal.
template <class Load>
bool path_fit::factorise(Load load)
{
    for (int p = 0; p < parameters(); ++p)
        for (int q = 0; q <= p; ++q) {
            const double entry = d_fisher(p, q) + (q == p ? load(p) : 0) -
                                 d_factor.row(p).head(q).dot(d_factor.row(q).head(q));
            if (q == p && !(entry > 0))
                return false;
            d_factor(p, q) = q == p ? std::sqrt(entry) : entry / d_factor(q, q);
        }
    return true;
}

void path_fit::solve_step()
{
    const int count = parameters();
    for (int p = 0; p < count; ++p)
        d_step(p) = (d_step(p) - d_factor.row(p).head(p).dot(d_step.head(p))) / d_factor(p, p);
    for (int p = count - 1; p >= 0; --p) {
        const int after = count - 1 - p;
        d_step(p) -= d_factor.col(p).segment(p + 1, after).dot(d_step.segment(p + 1, after));
        d_step(p) /= d_factor(p, p);
    }
}

// Each step takes the gammas to their optima, and the angles a Levenberg-Marquardt step on.
void path_fit::refine(bool move)
{
    const int count = parameters();
    const double longest = std::min(0.3, 0.7 / d_array->sharpness()); // stays within a beam
    double damping = 1e-9;
    for (int step = 0; step < most_steps && count > 0; ++step) {
        // While epsilon is still too small, nats come cheap.
        const double enough =
            settled_nats * std::max(1.0, left().residual / left().freedom / d_epsilon);
        linearise();
        d_step.head(count) = d_gradient.head(count) * (move ? 1 : 0);
        if (!factorise([&](int p) { return damping * steepest(p); }))
            return;
        solve_step();
        d_start = d_paths;
        // The evidence is flat in gamma, and hardly any bearing depends on it.
        const double gamma_promise = update_gammas() * (move ? 0.1 : 1e3);
        if (d_step.head(count).dot(d_gradient.head(count)) / d_epsilon + gamma_promise < enough) {
            d_paths = d_start;
            return;
        }
        d_step.head(count) *= std::min(1.0, longest / d_step.head(count).cwiseAbs().maxCoeff());
        for (int k = 0; move && k < path_count(); ++k)
            d_paths[k].direction =
                d_array->moved(d_start[k].direction, &d_step(k * d_array->angles()));
        const double gain = d_cost - evaluate();
        if (gain > 0) {
            d_cost -= gain;
            damping /= 10;
        } else {
            d_paths = d_start;
            evaluate();
            damping = std::max(1e-3, 30 * damping);
        }
        if ((gain > 0 && move && gain < enough / 2) || damping > 10)
            return;
    }
}

void path_fit::settle()
{
    constexpr int most_rounds = 4;
    check_interruption();
    refine();
    for (int round = 0; round < most_rounds; ++round) {
        const mismatch_prior::posterior found = prior().given(left());
        const double epsilon = found.mismatched > 0.9 ? found.variance : d_sampling;
        if (epsilon < 2 * d_epsilon && d_epsilon < 2 * epsilon)
            return;
        place(d_paths, epsilon);
        refine();
    }
}

// With e the error and B the basis: q / s = |a^H e|^2 / (|a|^2 - |B^H a|^2) / epsilon.
const std::vector<unit_vector>& path_fit::candidates(std::size_t most)
{
    constexpr float least_share = 0.65F; // of the best peak; lower ones hardly ever win
    const auto elements = static_cast<float>(d_array->elements());
    auto errors = d_errors.topLeftCorner(d_size, d_target_count);
    const double size = std::max(std::sqrt(d_residual), 1e-150);
    errors *= 1 / size;
    d_array->grid().energy(errors, d_score);
    errors *= size;
    d_array->grid().energy(d_basis.topLeftCorner(d_size, columns()), d_shadow);
    // Single precision loses the last of a steering vector that the basis nearly spans.
    d_score /= (elements - d_shadow).max(1e-4F * elements);
    d_array->pick_peaks(d_score, least_share * d_score.maxCoeff(), most, d_peaks);
    return d_peaks;
}

leftover path_fit::left() const
{
    constexpr double least_freedom = 0.25; // keeps an exactly determined fit finite
    const double taken = d_basis.block(0, d_other_count, d_size, path_count()).squaredNorm();
    const double freedom = d_target_count * (d_array->elements() - d_absorbed - taken);
    return { d_residual, std::max(least_freedom, freedom - parameters() / 2.0) };
}

bool path_fit::is_clean(double factor) const
{
    // The residual is a gamma variable; this bound holds it about 999 times in 1000.
    const double freedom = left().freedom;
    return d_residual < factor * prior().sampling * (freedom + 3.2 * std::sqrt(freedom) + 3);
}

double path_fit::power(int path) const
{
    return d_gains.row(path).head(d_target_count).squaredNorm();
}

cdouble path_fit::leak(int other) const
{
    return -d_errors(d_size + other, 0) / std::sqrt(d_epsilon);
}

path_fit::curvature path_fit::curvature_at(int path)
{
    linearise();
    curvature found{ 0, 0 };
    if (factorise([&](int p) { return finest_error * steepest(p); }))
        for (int p = path * d_array->angles(); p < (path + 1) * d_array->angles(); ++p) {
            d_step.head(parameters()) = rvector::Unit(parameters(), p);
            solve_step();
            found.variance += d_step(p) / 2;
        }
    else
        found.variance = std::numeric_limits<double>::infinity();

    // Where the response has no slope, as at endfire, its second derivative bounds the peak.
    factorise([&](int p) { return std::sqrt(steepest(p) * d_epsilon / 8) + d_epsilon / (2 * pi); });
    for (int p = 0; p < parameters(); ++p)
        found.log_volume += std::log(std::sqrt(pi * d_epsilon) / d_factor(p, p));
    return found;
}

} // namespace gr::subspace
