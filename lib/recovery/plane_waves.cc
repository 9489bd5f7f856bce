// SPDX-License-Identifier: GPL-3.0-or-later
#include "plane_waves.h"

#include "common/hermitian_eigen.h"
#include "path_search.h"

namespace gr::subspace {

namespace {

int most_waves(double dimensions) { return std::clamp(static_cast<int>(dimensions / 2), 1, 32); }

//! An emitter for each path of a fit. `noise` is in the fit's unit, `interference` over the noise.
std::vector<resolved_emitter> emitters_of(path_fit& fit, double noise, matrix_in interference)
{
    const manifold& array = fit.array();
    const auto count = static_cast<int>(fit.paths().size());
    std::vector<resolved_emitter> emitters(count);
    cmatrix combiners(array.size(), count + interference.cols());
    combiners.rightCols(interference.cols()) = interference;
    for (int k = 0; k < count; ++k) {
        resolved_emitter& emitter = emitters[k];
        const double left = fit.residual() / array.elements();
        emitter.paths = { fit.paths()[k] };
        emitter.path_powers = { 1 };
        emitter.power = fit.power(k) / noise;
        emitter.misfit = left / (left + fit.power(k));
        emitter.error_rad = standard_error(fit, k, 1);
        emitter.clean = emitter.listed = true;
        emitter.signature.resize(array.size());
        array.response().steer(fit.paths()[k], emitter.signature.data());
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
    constexpr double significant = 6.9; // nats: noise passes once in a thousand

    const hermitian_eigen eigen(covariance);
    const double scale = eigen.values()(0);
    const auto columns = static_cast<Eigen::Index>(std::min(snapshots, array.elements()));
    const rvector sizes = (eigen.values().head(columns) / scale).cwiseMax(0).cwiseSqrt();
    const cmatrix targets = eigen.vectors().leftCols(columns) * sizes.asDiagonal();
    const cmatrix others = interference / std::sqrt(scale * snapshots);

    path_fit fit;
    path_search search;
    fit.pose(array, targets, others, 0);
    search.run(fit, most_waves(array.elements() - static_cast<double>(others.cols())));
    if (!(search.evidence() > significant))
        return {};
    const double noise =
        std::max(fit.residual() / fit.freedom(), fit.sampling()) * static_cast<double>(columns);
    return emitters_of(fit, noise, others * std::sqrt(snapshots / noise));
}

std::vector<resolved_emitter> resolve_faint_waves(const cmatrix& covariance, double snapshots,
                                                  manifold& array)
{
    constexpr double deviations = 6;

    // Under such faint sources each channel's power is its gain.
    const auto powers = covariance.diagonal().real().array();
    const rvector scale = (array.response().used.array() > 0).select(powers.rsqrt(), 0);
    cmatrix excess = scale.asDiagonal() * covariance * scale.asDiagonal();
    excess.diagonal().setZero();
    const hermitian_eigen eigen(excess);
    const Eigen::Index columns = (eigen.values().array() > 0).count();
    const cmatrix targets =
        eigen.vectors().leftCols(columns) * eigen.values().head(columns).cwiseSqrt().asDiagonal();

    path_fit fit;
    fit.pose(array, targets, targets.leftCols(0), 1 / snapshots);
    unit_vectors paths;
    cvector steering(array.size());
    fit.place(paths, 0);
    while (static_cast<int>(paths.size()) < most_waves(array.elements())) {
        unit_vectors trial = paths;
        for (const unit_vector& start : fit.candidates(1))
            trial.push_back(start);
        fit.place(trial, 0);
        fit.refine();
        if (trial.size() == paths.size() || !std::isfinite(fit.residual()))
            break;
        array.response().steer(fit.paths().back(), steering.data());
        const double power = steering.dot(product(excess, steering).col(0)).real() /
                             (array.elements() * (array.elements() - 1));
        add_product(excess, steering, steering, operand::adjoint, -power);
        excess.diagonal().setZero();
        if (!(power * array.elements() * array.elements() > deviations * excess.norm()))
            break;
        paths = fit.paths();
    }
    fit.place(paths, 0);
    return emitters_of(fit, 1, targets.leftCols(0));
}

} // namespace gr::subspace
