// SPDX-License-Identifier: GPL-3.0-or-later
#include "emitter.h"

namespace gr::subspace {

double standard_error(path_fit& fit, int path, double excess)
{
    // The residual measures the mismatch with few degrees of freedom, hence Student's factor.
    const double measured = fit.residual() / fit.freedom();
    const double student = 1 + 0.75 / fit.freedom();
    const double beyond = std::max(0.0, measured - fit.sampling());
    const double variance =
        fit.sampling() + (fit.is_clean() ? 1 : excess * student * student) * beyond;
    double error = std::sqrt(variance * fit.angle_variance(path));

    // Near endfire the response follows the angle's square: map two errors each way through that.
    const double clearance = fit.array().clearance(fit.paths()[path]);
    if (clearance < 0.5) {
        const double reach = 4 * error * clearance;
        const double outwards = std::sqrt(clearance * clearance + reach) - clearance;
        const double inwards = clearance - std::sqrt(std::max(0.0, clearance * clearance - reach));
        error = std::max(outwards, inwards) / 2;
    }
    return error < pi / 2 ? error : pi / 2;
}

void resolved_emitter::describe(path_fit& fit)
{
    paths = fit.paths();
    path_powers.resize(paths.size());
    mismatch = fit.mismatch();
    misfit = 1;
    error_rad = pi / 2;
    clean = false;
    if (paths.empty() || !std::isfinite(fit.residual()))
        return;
    misfit = std::min(1.0, fit.own_residual() / fit.energy());
    clean = fit.is_clean();

    int strongest = 0;
    for (int k = 0; k < static_cast<int>(paths.size()); ++k) {
        strongest = fit.power(k) > fit.power(strongest) ? k : strongest;
        path_powers[k] = fit.power(k) * fit.array().elements() / fit.energy();
        for (int at = k; at > 0 && path_powers[at] > path_powers[at - 1]; --at) {
            std::swap(path_powers[at], path_powers[at - 1]);
            std::swap(paths[at], paths[at - 1]);
        }
    }
    // Only errors of phase move a bearing, and mismatch may be all in the phases.
    constexpr double all_in_phase = 2;
    error_rad = standard_error(fit, strongest, all_in_phase);
}

void make_combiners(matrix_out signatures, matrix_out work)
{
    work = signatures.adjoint().lazyProduct(signatures);
    work.diagonal().array() = work.diagonal().array() * (1 + 1e-13) + 1;
    if (!cholesky(work))
        return;
    whiten_rows(signatures, work);
    for (Eigen::Index j = work.cols() - 1; j >= 0; --j) {
        const Eigen::Index after = work.cols() - 1 - j;
        add_product(signatures.col(j), signatures.rightCols(after), work.col(j).tail(after),
                    operand::plain, -1);
        signatures.col(j) /= work(j, j).real();
    }
}

} // namespace gr::subspace
