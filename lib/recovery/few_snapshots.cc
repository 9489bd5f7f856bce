// SPDX-License-Identifier: GPL-3.0-or-later
#include "few_snapshots.h"

#include "common/hermitian_eigen.h"
#include "path_search.h"

namespace gr::subspace {

std::vector<resolved_emitter> resolve_snapshots(const cmatrix& covariance, double snapshots,
                                                matrix_in interference, manifold& array)
{
    constexpr double significant = 6.9; // nats: noise passes once in a thousand
    constexpr int most_waves = 32;

    const hermitian_eigen eigen(covariance);
    const double scale = eigen.values()(0);
    const auto columns = static_cast<Eigen::Index>(std::min(snapshots, array.elements()));
    const cmatrix targets =
        eigen.vectors().leftCols(columns) *
        (eigen.values().head(columns) / scale).cwiseMax(0).cwiseSqrt().asDiagonal();
    const cmatrix others = interference / std::sqrt(scale * snapshots);
    const double room = (array.elements() - static_cast<double>(others.cols())) / 2;

    path_fit fit;
    path_search search;
    fit.pose(array, targets, others, 0);
    search.run(fit, std::clamp(static_cast<int>(room), 1, most_waves));
    if (!(search.evidence() > significant))
        return {};

    const auto count = static_cast<int>(fit.paths().size());
    const double noise =
        std::max(fit.residual() / fit.freedom(), fit.sampling()) * static_cast<double>(columns);
    std::vector<resolved_emitter> emitters(count);
    cmatrix combiners(array.size(), count + others.cols());
    combiners.rightCols(others.cols()) = others * std::sqrt(snapshots / noise);
    for (int k = 0; k < count; ++k) {
        resolved_emitter& emitter = emitters[k];
        emitter.paths = { fit.paths()[k] };
        emitter.path_powers = { 1 };
        emitter.power = fit.power(k) / noise;
        emitter.misfit = 1 / (1 + emitter.power);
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

} // namespace gr::subspace
