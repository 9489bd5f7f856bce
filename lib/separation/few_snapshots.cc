// SPDX-License-Identifier: GPL-3.0-or-later
#include "few_snapshots.h"

#include "bearings/trust.h"
#include "common/hermitian_eigen.h"
#include "mixing.h"

namespace gr::subspace {

std::vector<resolved_emitter> resolve_snapshots(const cmatrix& covariance, double snapshots,
                                                matrix_in interference, manifold& array)
{
    constexpr double significant = 5.3; // nats: noise reaches odds of 200 in under 1 of 200 draws
    constexpr int most_waves = 32;

    const hermitian_eigen eigen(covariance);
    const double scale = eigen.values()(0);
    const auto columns = static_cast<Eigen::Index>(std::min(snapshots, array.elements()));
    const rvector sizes = (eigen.values().head(columns) / scale).cwiseMax(0).cwiseSqrt();
    const cmatrix others = interference / std::sqrt(scale * snapshots);
    const int room = static_cast<int>(array.elements() - static_cast<double>(others.cols())) / 2;

    path_fit fit;
    bearing all;
    fit.pose(array, eigen.vectors().leftCols(columns) * sizes.asDiagonal(), others, 0);
    path_search().run(fit, std::clamp(room, 1, most_waves), all);
    if (!(all.evidence > significant))
        return {};

    const leftover left = fit.left();
    const double noise = fit.epsilon() * static_cast<double>(columns);
    const auto count = static_cast<int>(all.paths.size());
    std::vector<resolved_emitter> emitters(count);
    cmatrix combiners(array.size(), count + others.cols());
    combiners.rightCols(others.cols()) = others * std::sqrt(snapshots / noise);
    for (int k = 0; k < count; ++k) {
        resolved_emitter& emitter = emitters[k];
        emitter.way.paths = { fit.paths()[k] };
        emitter.way.shares = { 1 };
        emitter.way.misfit = left.residual / (left.residual + array.elements() * fit.power(k));
        emitter.way.error_rad = path_search::local_error(fit, k);
        emitter.way.clean = emitter.listed = true;
        emitter.power = fit.power(k) / noise;
        emitter.signature.resize(array.size());
        array.response().steer(emitter.way.direction(), emitter.signature.data());
        combiners.col(k) = emitter.signature * std::sqrt(emitter.power);
    }
    emitters[0].calibration = calibration_evidence(all, eigen.vectors().col(0), array, 0, 0);
    cmatrix work(combiners.cols(), combiners.cols());
    make_combiners(combiners, work);
    for (int k = 0; k < count; ++k)
        emitters[k].weights = combiners.col(k) / emitters[k].signature.dot(combiners.col(k));
    return emitters;
}

} // namespace gr::subspace
