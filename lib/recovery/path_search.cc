// SPDX-License-Identifier: GPL-3.0-or-later
#include "path_search.h"

namespace gr::subspace {

namespace {

//! Evidence, in nats, for further paths. Less is asked of those that leave only sampling error,
//! which mismatch would hardly imitate, but they must also stand out from that error.
constexpr double path_evidence = 6.9;
constexpr double clean_path_evidence = 3;
constexpr double path_over_sampling = 9;

//! Paths of equal power only pay together, so the search goes on past a failure.
constexpr int lookahead = 2;

//! Smooth mismatch looks like two paths within a beam. They are believed only in a close fit.
bool splits_a_beam(const path_fit& fit)
{
    const double misfit = fit.residual() / fit.energy();
    if (fit.is_clean() || misfit < 1e-4)
        return false;
    const double closest = misfit < 0.01 ? 0.5 : 0.8;
    const unit_vectors& paths = fit.paths();
    for (std::size_t k = 0; k < paths.size(); ++k)
        for (std::size_t other = 0; other < k; ++other)
            if (angle_between(paths[k], paths[other]) * fit.array().sharpness() < closest)
                return true;
    return false;
}

} // namespace

void path_search::try_start(path_fit& fit, double mismatch)
{
    fit.place(d_trial, mismatch);
    fit.settle();
    if (std::isfinite(fit.residual()) && fit.own_residual() < d_best.residual) {
        d_best.paths = fit.paths();
        d_best.mismatch = fit.mismatch();
        d_best.residual = fit.own_residual();
    }
}

// Leaves the best solution with one more path in d_best, whose residual is infinite if none is.
void path_search::extend(path_fit& fit, const solution& from, std::size_t tries)
{
    d_best.residual = std::numeric_limits<double>::infinity();
    fit.place(from.paths, from.mismatch);
    d_starts = fit.candidates(tries);
    for (const unit_vector& start : d_starts) {
        d_trial = from.paths;
        d_trial.push_back(start);
        try_start(fit, from.mismatch);
        if (std::isfinite(fit.residual()) && fit.is_clean())
            return;
    }

    // Two close paths in phase leave a symmetric residual, which no single direction explains.
    if (from.paths.size() != 1 || from.residual > 0.15 * fit.energy())
        return;
    for (int angle = 0; angle < fit.array().angles(); ++angle) {
        d_trial.clear();
        for (const double side : { -1, 1 }) {
            std::array<double, 2> steps{};
            steps[angle] = side * std::min(0.3, 0.5 / fit.array().sharpness());
            d_trial.push_back(fit.array().moved(from.paths[0], steps.data()));
        }
        try_start(fit, from.mismatch);
    }
}

void path_search::run(path_fit& fit, int most_paths)
{
    const manifold& array = fit.array();
    const double tries = std::log(array.beams());

    // Until the mismatch is known, a moderate one lets the others' powers steer the scan.
    d_accepted.paths.clear();
    d_accepted.mismatch =
        0.05 * fit.energy() / (array.elements() * std::sqrt(1.0 + fit.other_count()));
    fit.place(d_accepted.paths, d_accepted.mismatch);
    const double unexplained = fit.residual();
    d_accepted.residual = unexplained;
    d_latest = d_accepted;
    d_evidence = 0;

    for (int count = 1; count <= most_paths; ++count) {
        const auto added = static_cast<int>(count - d_accepted.paths.size());
        if (added > lookahead)
            break;
        extend(fit, d_latest, count <= 2 ? 3 : 1);
        if (!std::isfinite(d_best.residual))
            break;
        d_latest = d_best;
        fit.place(d_latest.paths, d_latest.mismatch);

        // With little freedom left, a residual far under the sampling error is luck.
        const double left = fit.freedom() < 2
                                ? std::max(d_latest.residual, fit.sampling() * fit.freedom())
                                : d_latest.residual;
        const auto evidence_over = [&](double residual, int paths) {
            return fit.freedom() * std::log(residual / left) - paths * tries;
        };
        const bool clean = fit.is_clean();
        const double gain = (d_accepted.residual - d_latest.residual) / fit.sampling();
        if (count == 1 || (evidence_over(d_accepted.residual, added) >
                               (clean ? clean_path_evidence : path_evidence) &&
                           gain > path_over_sampling * added && !splits_a_beam(fit))) {
            d_accepted = d_latest;
            d_evidence = evidence_over(unexplained, count);
        }
        if (clean)
            break;
    }
    fit.place(d_accepted.paths, d_accepted.mismatch);
}

} // namespace gr::subspace
