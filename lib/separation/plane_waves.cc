// SPDX-License-Identifier: GPL-3.0-or-later
#include "plane_waves.h"

#include "bearings/trust.h"
#include "common/hermitian_eigen.h"
#include "mixing.h"

namespace gr::subspace {
namespace {

int most_waves(double dimensions) { return std::clamp(static_cast<int>(dimensions / 2), 1, 32); }

//! F, with F F^H the positive part of a matrix, and at most `most` columns.
cmatrix positive_root(const cmatrix& matrix, double most)
{
    const hermitian_eigen eigen(matrix);
    const auto columns =
        std::min((eigen.values().array() > 0).count(), static_cast<Eigen::Index>(most));
    return eigen.vectors().leftCols(columns) *
           eigen.values().head(columns).cwiseSqrt().asDiagonal();
}

//! An emitter for each path of a fit. `noise` is in the fit's unit, `interference` over the noise.
std::vector<resolved_emitter> emitters_of(path_fit& fit, double noise, matrix_in interference)
{
    const manifold& array = fit.array();
    const auto count = static_cast<int>(fit.paths().size());
    const double left = fit.left().residual / array.elements();
    std::vector<resolved_emitter> emitters(count);
    cmatrix combiners(array.size(), count + interference.cols());
    combiners.rightCols(interference.cols()) = interference;
    for (int k = 0; k < count; ++k) {
        resolved_emitter& emitter = emitters[k];
        emitter.way.paths = { fit.paths()[k] };
        emitter.way.shares = { 1 };
        emitter.way.misfit = left / (left + fit.power(k));
        emitter.way.error_rad = path_search::local_error(fit, k);
        emitter.way.clean = emitter.listed = true;
        emitter.power = fit.power(k) / noise;
        emitter.signature.resize(array.size());
        array.response().steer(emitter.way.direction(), emitter.signature.data());
        combiners.col(k) = emitter.signature * std::sqrt(emitter.power);
    }
    cmatrix work(combiners.cols(), combiners.cols());
    make_combiners(combiners, work);
    for (int k = 0; k < count; ++k)
        emitters[k].weights = combiners.col(k) / emitters[k].signature.dot(combiners.col(k));
    return emitters;
}

} // namespace

std::vector<resolved_emitter> resolve_snapshots(const cmatrix& covariance, double snapshots,
                                                matrix_in interference, manifold& array)
{
    constexpr double significant = 5.3; // nats: noise reaches odds of 200 in under 1 of 200 draws

    const double scale = covariance.trace().real();
    const cmatrix targets = positive_root(covariance / scale, snapshots);
    const cmatrix others = interference / std::sqrt(scale * snapshots);
    path_fit fit;
    bearing all;
    fit.pose(array, targets, others, 0);
    path_search().run(fit, most_waves(array.elements() - static_cast<double>(others.cols())), all);
    if (!(all.evidence > significant))
        return {};
    const double noise = fit.epsilon() * static_cast<double>(targets.cols());
    std::vector<resolved_emitter> emitters =
        emitters_of(fit, noise, others * std::sqrt(snapshots / noise));
    emitters[0].calibration = calibration_evidence(
        all, targets.col(0), targets.rightCols(targets.cols() - 1), array, 0, 0);
    return emitters;
}

// With E the correlation matrix less its diagonal, a wave of power p gives a^H E a = p n (n - 1).
// A direction with no wave gives about the norm of E.
bool promote_faint_waves(const noise_model& model, manifold& array,
                         std::vector<resolved_emitter>& emitters)
{
    constexpr double faint = 4; // SNR over the whole array
    constexpr double deviations =
        6; // chance gets there in about one direction of a thousand, at most
    const double n = array.elements();
    if (model.rank == 0 || model.trained_rank > 0 || model.snr(0) > faint ||
        std::none_of(emitters.begin(), emitters.end(),
                     [](const auto& e) { return e.way.is_diffuse(); }))
        return false;

    // Under such faint sources each channel's power is its gain.
    const auto powers = model.heard.covariance.diagonal().real().array();
    const rvector scale = (array.response().used.array() > 0).select(powers.rsqrt(), 0);
    cmatrix excess = scale.asDiagonal() * model.heard.covariance * scale.asDiagonal();
    excess.diagonal().setZero();
    const cmatrix targets = positive_root(excess, n);

    path_fit fit;
    fit.pose(array, targets, targets.leftCols(0), 1 / model.heard.snapshots);
    atoms paths;
    cvector steering(array.size());
    double evidence = 0;
    for (fit.place(paths, 0); static_cast<int>(paths.size()) < most_waves(n); paths = fit.paths()) {
        atoms trial = paths;
        for (const unit_vector& start : fit.candidates(1))
            trial.push_back({ start, fit.mean_power() });
        if (trial.size() == paths.size())
            break;
        fit.place(trial, 0);
        fit.refine();
        array.response().steer(fit.paths().back().direction, steering.data());
        const double power = steering.dot(product(excess, steering).col(0)).real() / (n * (n - 1));
        add_product(excess, steering, steering, operand::adjoint, -power);
        excess.diagonal().setZero();
        const double score = power * n * n / excess.norm();
        if (!(score > deviations))
            break;
        evidence += score; // the tail of such a sum is exponential
    }
    if (paths.size() <= emitters.size())
        return false;
    fit.place(paths, 0);
    emitters = emitters_of(fit, 1, targets.leftCols(0));
    emitters[0].calibration.paths = evidence;
    emitters[0].calibration.heard = true;
    return true;
}

} // namespace gr::subspace
