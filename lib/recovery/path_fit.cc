// SPDX-License-Identifier: GPL-3.0-or-later
#include "path_fit.h"

#include <gnuradio/subspace/interruption.h>

namespace gr::subspace {

namespace {

constexpr double no_fit = std::numeric_limits<double>::infinity();

//! Two paths more alike than this would cancel each other with unbounded gains.
constexpr double closest_paths = 0.995;

//! Rounding in the covariance, and in the fit, is below this share of a signature's power.
constexpr double finest_error = 1e-12;

template <class Matrix>
void make_room(Matrix& matrix, Eigen::Index rows, Eigen::Index columns)
{
    if (matrix.rows() < rows || matrix.cols() < columns)
        matrix.resize(std::max(rows, matrix.rows()), std::max(columns, matrix.cols()));
}

} // namespace

void path_fit::pose(manifold& array, matrix_in targets, matrix_in others, double sampling,
                    int ghosts)
{
    d_array = &array;
    d_ghost_count = ghosts;
    d_size = array.size();
    d_other_count = static_cast<int>(others.cols());
    d_target_count = static_cast<int>(targets.cols());
    make_room(d_targets, d_size, d_target_count);
    make_room(d_others, d_size, d_other_count);
    make_room(d_errors, rows(), d_target_count);
    d_targets.topLeftCorner(d_size, d_target_count) = targets;
    d_others.topLeftCorner(d_size, d_other_count) = others;
    d_energy = targets.squaredNorm();
    d_sampling = std::max(sampling, finest_error * d_energy);
}

void path_fit::place(const unit_vectors& paths, double mismatch)
{
    d_paths = paths;
    const int columns = d_other_count + path_count();
    make_room(d_basis, rows(), columns);
    make_room(d_steering, d_size, path_count());
    make_room(d_parts, columns, path_count());
    make_room(d_gains, path_count(), d_target_count);
    make_room(d_slopes, rows(), parameters());
    make_room(d_along, columns, 1);
    make_room(d_fisher, parameters(), parameters());
    make_room(d_factor, parameters(), parameters());
    make_room(d_gradient, parameters(), 1);
    make_room(d_step, parameters(), 1);
    set_mismatch(mismatch);
}

void path_fit::set_mismatch(double mismatch)
{
    d_mismatch = std::max(mismatch, d_sampling);
    d_absorbed = 0;
    for (int k = 0; k < d_other_count; ++k) {
        auto column = d_basis.col(k).head(rows());
        column.head(d_size) = d_others.col(k).head(d_size);
        column.tail(d_other_count).setZero();
        column(d_size + k) = std::sqrt(d_mismatch);
        remove_parts(column.data(), d_basis, k, rows());
        column *= 1 / column.norm();
        d_absorbed += column.head(d_size).squaredNorm();
    }
    d_cost = evaluate();
}

// Least squares by Gram-Schmidt, which keeps a weak signature exact beside a strong one.
double path_fit::evaluate()
{
    const double alike = closest_paths * d_array->elements() * d_array->elements();
    d_residual = no_fit;
    for (int k = 0; k < path_count(); ++k) {
        const auto steering = d_steering.col(k).head(d_size);
        d_array->response().steer(d_paths[k], &d_steering(0, k));
        for (int earlier = 0; earlier < k; ++earlier)
            if (std::norm(d_steering.col(earlier).head(d_size).dot(steering)) > alike)
                return no_fit;
        const int at = d_other_count + k;
        auto column = d_basis.col(at).head(rows());
        column.head(d_size) = steering;
        column.tail(d_other_count).setZero();
        remove_parts(column.data(), d_basis, at, rows(), &d_parts(0, k));
        const double length = column.norm();
        if (!(length > 1e-12))
            return no_fit;
        d_parts(at, k) = length;
        column *= 1 / length;
    }

    double prior = 0;
    d_residual = 0;
    for (int t = 0; t < d_target_count; ++t) {
        auto error = d_errors.col(t).head(rows());
        error.head(d_size) = d_targets.col(t).head(d_size);
        error.tail(d_other_count).setZero();
        remove_parts(error.data(), d_basis, d_other_count + path_count(), rows(), d_along.data());
        d_residual += error.head(d_size).squaredNorm();
        prior += error.tail(d_other_count).squaredNorm();
        for (int k = path_count() - 1; k >= 0; --k) {
            cdouble gain = d_along(d_other_count + k);
            for (int later = k + 1; later < path_count(); ++later)
                gain -= d_parts(d_other_count + k, later) * d_gains(later, t);
            d_gains(k, t) = gain / d_parts(d_other_count + k, k).real();
        }
    }
    return d_residual + prior;
}

// The gains are eliminated, so the slopes count only beyond what the basis spans.
void path_fit::linearise()
{
    const int angles = d_array->angles();
    const auto gains = [&](int parameter) {
        return d_gains.row(parameter / angles).head(d_target_count);
    };
    for (int p = 0; p < parameters(); ++p) {
        const unit_vector tangent = d_array->tangent(d_paths[p / angles], p % angles);
        auto slope = d_slopes.col(p).head(rows());
        for (int i = 0; i < d_size; ++i)
            slope(i) = cdouble(0, d_array->response().phases.row(i).dot(tangent)) *
                       d_steering(i, p / angles);
        slope.tail(d_other_count).setZero();
        remove_parts(slope.data(), d_basis, d_other_count + path_count(), rows());
        d_gradient(p) = 0;
        for (int t = 0; t < d_target_count; ++t)
            d_gradient(p) += (d_errors.col(t).head(rows()).dot(slope) * gains(p)(t)).real();
        for (int q = 0; q <= p; ++q)
            d_fisher(p, q) =
                (d_slopes.col(q).head(rows()).dot(slope) * gains(q).dot(gains(p))).real();
    }
}

bool path_fit::factorise(double damping)
{
    const double steepest = d_array->elements() * d_array->sharpness() * d_array->sharpness();
    for (int p = 0; p < parameters(); ++p)
        for (int q = 0; q <= p; ++q) {
            double entry = d_fisher(p, q) - d_factor.row(p).head(q).dot(d_factor.row(q).head(q));
            if (q == p)
                entry += damping * steepest * power(p / d_array->angles());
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

// Levenberg-Marquardt. It stops when a step would gain a small fraction of a nat.
void path_fit::refine()
{
    check_interruption();
    constexpr int most_steps = 40;
    const int count = parameters();
    const double longest = std::min(0.3, 0.7 / d_array->sharpness());
    double damping = 1e-9;
    for (int step = 0; step < most_steps && std::isfinite(d_cost) && count > 0; ++step) {
        const double level = std::max(d_sampling, d_cost / std::max(1.0, freedom()));
        linearise();
        d_start = d_paths;
        for (bool moved = false;; damping = std::max(1e-4, 10 * damping)) {
            d_step.head(count) = d_gradient.head(count);
            const bool solvable = factorise(damping) && damping < 1e3;
            if (solvable)
                solve_step();
            if (!solvable || !(d_step.head(count).dot(d_gradient.head(count)) > 2e-3 * level)) {
                d_paths = d_start;
                if (moved)
                    evaluate();
                return;
            }
            d_step.head(count) = d_step.head(count).cwiseMax(-longest).cwiseMin(longest);
            for (int k = 0; k < path_count(); ++k)
                d_paths[k] = d_array->moved(d_start[k], &d_step(k * d_array->angles()));
            moved = true;
            const double cost = evaluate();
            if (cost < d_cost) {
                const bool stalled = d_cost - cost < 1e-3 * level;
                d_cost = cost;
                if (stalled)
                    return;
                break;
            }
        }
        damping /= 10;
    }
}

void path_fit::settle()
{
    refine();
    for (int round = 0; round < 4 && std::isfinite(d_cost); ++round) {
        const double mismatch = is_clean() ? d_sampling : d_residual / freedom();
        if (mismatch < 2 * d_mismatch && d_mismatch < 2 * std::max(mismatch, d_sampling))
            return;
        set_mismatch(mismatch);
        refine();
    }
}

const unit_vectors& path_fit::candidates(std::size_t most)
{
    // Single precision loses the last of a steering vector that the basis nearly spans.
    const auto elements = static_cast<float>(d_array->elements());
    auto errors = d_errors.topLeftCorner(d_size, d_target_count);
    const double size = std::max(std::sqrt(d_residual), 1e-150);
    errors *= 1 / size;
    d_array->grid().energy(errors, d_score);
    errors *= size;
    d_array->grid().energy(d_basis.topLeftCorner(d_size, d_other_count + path_count()), d_shadow);
    d_score /= (elements - d_shadow).max(1e-4F * elements);
    d_array->pick_peaks(d_score, 0.75F * d_score.maxCoeff(), most, d_peaks);
    return d_peaks;
}

double path_fit::freedom() const
{
    return std::max(0.5, d_target_count * (d_array->elements() - d_absorbed - path_count()) -
                             parameters() / 2.0);
}

double path_fit::own_residual() const
{
    const auto priors = d_errors.col(0).segment(d_size, d_other_count);
    const double leaks = priors.head(d_other_count - d_ghost_count).squaredNorm() / d_mismatch;
    return (d_residual + priors.tail(d_ghost_count).squaredNorm()) / (1 + leaks);
}

bool path_fit::is_clean(double factor) const
{
    // The residual is a gamma variable; this bound holds it about 999 times in 1000.
    return own_residual() < factor * d_sampling * (freedom() + 3.2 * std::sqrt(freedom()) + 3);
}

double path_fit::power(int path) const
{
    return d_gains.row(path).head(d_target_count).squaredNorm();
}

cdouble path_fit::leak(int other) const
{
    return -d_errors(d_size + other, 0) / std::sqrt(d_mismatch);
}

double path_fit::angle_variance(int path)
{
    linearise();
    if (!factorise(0))
        return no_fit;
    double variance = 0;
    for (int p = path * d_array->angles(); p < (path + 1) * d_array->angles(); ++p) {
        d_step.head(parameters()) = rvector::Unit(parameters(), p);
        solve_step();
        variance += d_step(p) / 2;
    }
    return variance;
}

} // namespace gr::subspace
