// SPDX-License-Identifier: GPL-3.0-or-later
#include "band_recovery.h"

#include "listing.h"
#include "plane_waves.h"

namespace gr::subspace {

namespace {

double power_in_db(double power) { return 10 * std::log10(std::max(power, 1e-20)); }

//! Positions in wavelengths that name no frequency hold at the tuned one, not in every sub-band.
antenna_array as_tuned(const antenna_array& array, const extent& span)
{
    const int bands_up = span.band - span.bands / 2;
    const double tuned_hz = span.frequency_hz - bands_up * span.sample_rate / span.bands;
    if (!std::isnan(array.frequency_hz()) || !(tuned_hz > span.sample_rate))
        return array;
    return { array.positions(), array.unit(), tuned_hz };
}

void describe_emitter(const resolved_emitter& emitter, source& described)
{
    described.path_count = static_cast<std::int32_t>(emitter.paths.size());
    for (int k = 0; k < described.path_count; ++k) {
        const direction from = direction_of(emitter.paths[k]);
        const double share =
            described.path_count == 1 ? 1 - emitter.misfit : emitter.path_powers[k];
        described.paths[k] = { from.azimuth_deg, from.elevation_deg,
                               power_in_db(emitter.power * share) };
    }
    described.azimuth_deg = described.paths[0].azimuth_deg;
    described.elevation_deg = described.paths[0].elevation_deg;
    described.error_deg = emitter.error_rad / radians_per_degree;
    described.power_db = power_in_db(emitter.power);
    described.fit = 1 - emitter.misfit;
    described.interferer = emitter.interferer;
}

//! Makes a result's count, and its decision's subspace, those of the emitters that were kept.
void recount(const std::vector<resolved_emitter>& emitters, recovery_result& result)
{
    decision& sensed = result.sensed;
    sensed.count = 0;
    for (const resolved_emitter& emitter : emitters)
        if (emitter.listed || emitter.paths.empty()) {
            sensed.basis.col(sensed.count) = emitter.signature;
            orthonormalise(sensed.basis, sensed.count);
            sensed.eigenvalues(sensed.count++) = 1;
        }
    sensed.occupied = sensed.count > 0;
    result.interference_rank -= static_cast<int>(emitters.size()) - sensed.count;
}

} // namespace

void clear_result(const decision& sensed, recovery_result& result)
{
    result.sensed = sensed;
    std::fill_n(result.sources.begin(), result.source_count, source{});
    result.weights.leftCols(result.source_count).setZero();
    result.signatures.leftCols(result.source_count).setZero();
    result.spectrum_db.fill(0);
    result.source_count = result.interference_rank = 0;
}

band_recovery::band_recovery(antenna_array array, const search_region& region, int ports, int band,
                             int bands)
    : d_array(std::move(array)), d_region(region), d_tracker(ports, band + 1, bands)
{
}

void band_recovery::set_region(const search_region& region)
{
    d_region = region;
    d_manifold.reset();
}

void band_recovery::steer_for(const noise_model& model)
{
    const double carrier_hz = model.sensed.span.frequency_hz;
    const bool retuned =
        carrier_hz != d_carrier_hz && !(std::isnan(carrier_hz) && std::isnan(d_carrier_hz));
    d_used = (model.noise.diagonal().real().array() > 0).cast<double>();
    if (d_manifold && !retuned && d_used == d_manifold->response().used)
        return;
    if (retuned)
        d_tracker.forget();
    d_carrier_hz = carrier_hz;
    d_manifold.emplace(as_tuned(d_array, model.sensed.span), carrier_hz, d_used, d_region);
    d_separation.forget();
    d_view.forget();
}

void band_recovery::recover(const noise_model& model, recovery_result& result)
{
    if (model.rank > 0)
        steer_for(model);
    if (!d_manifold) {
        clear_result(model.sensed, result);
        return;
    }
    std::vector<resolved_emitter>& emitters = d_separation.run(model, *d_manifold);
    list_counted(emitters, model);
    report(emitters, model, result);
}

void band_recovery::recover_guessed(const noise_model& model, recovery_result& result)
{
    steer_for(model);
    std::vector<resolved_emitter>& emitters = d_separation.run(model, *d_manifold);
    list_plausible(emitters, model);
    if (is_faint_and_crowded(emitters, model))
        if (auto waves = resolve_faint_waves(model.covariance, model.snapshots, *d_manifold);
            !waves.empty())
            emitters = std::move(waves);
    report(emitters, model, result);
    recount(emitters, result);
}

void band_recovery::recover_snapshots(const noise_model& model, matrix_in interference,
                                      recovery_result& result)
{
    steer_for(model);
    std::vector<resolved_emitter> emitters =
        resolve_snapshots(model.covariance, model.snapshots, interference, *d_manifold);
    report(emitters, model, result);
    recount(emitters, result);
    result.interference_rank = static_cast<std::int32_t>(interference.cols());
}

void band_recovery::report(std::vector<resolved_emitter>& emitters, const noise_model& model,
                           recovery_result& result)
{
    clear_result(model.sensed, result);
    d_sources.clear();
    for (resolved_emitter& emitter : emitters) {
        if (!std::isfinite(emitter.power + emitter.weights.squaredNorm()))
            emitter.listed = false;
        if (emitter.listed)
            d_sources.push_back(&emitter);
    }
    flag_interferers(emitters);
    std::sort(d_sources.begin(), d_sources.end(),
              [](const auto* a, const auto* b) { return a->power > b->power; });
    const auto& identities = d_tracker.update(d_sources, *d_manifold);

    result.interference_rank = static_cast<std::int32_t>(emitters.size() - d_sources.size());
    for (const resolved_emitter* emitter : d_sources) {
        const int j = result.source_count++;
        source& described = result.sources[j];
        describe_emitter(*emitter, described);
        d_view.add_ambiguities(*emitter, *d_manifold, described);
        d_view.widen_error(*emitter, *d_manifold, described);
        described.id = identities[j].id;
        described.port = identities[j].port;
        result.signatures.col(j) = emitter->signature;
        result.weights.col(j) = emitter->weights;
        result.interference_rank += emitter->interferer;
    }
    if (d_sources.empty())
        return;
    d_view.draw_spectrum(emitters, *d_manifold, result.sources[0].elevation_deg,
                         result.spectrum_db);
    if (d_tracker.fit_collapsed() && result.sensed.span.untrusted == distrust::none)
        result.sensed.span.untrusted = distrust::phases_misfit;
}

} // namespace gr::subspace
