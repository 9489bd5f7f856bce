// SPDX-License-Identifier: GPL-3.0-or-later
#include "band_recovery.h"

#include "separation/plane_waves.h"
#include "waveforms/signal_subspace.h"

namespace gr::subspace {

namespace {

//! Positions in wavelengths that name no frequency hold at the tuned one, not in every sub-band.
antenna_array as_tuned(const antenna_array& array, const extent& span)
{
    const int bands_up = span.band - span.bands / 2;
    const double tuned_hz = span.frequency_hz - bands_up * span.sample_rate / span.bands;
    return std::isnan(array.frequency_hz()) && tuned_hz > span.sample_rate ? array.at(tuned_hz)
                                                                           : array;
}

//! Lists as many as Order Fit counted, but for the trained. Those furthest from its averaged
//! subspace are the bursts.
void list_counted(std::vector<resolved_emitter>& emitters, const noise_model& model)
{
    const int count = std::clamp(model.sensed.count, 0, model.rank);
    const bool located = std::any_of(emitters.begin(), emitters.end(),
                                     [](const auto& e) { return e.has_bearing(); });
    const auto membership = [&](const resolved_emitter& emitter) {
        if (emitter.listed && located && !emitter.has_bearing() &&
            &emitter >= emitters.data() + model.trained_rank)
            return 0.0; // known for a burst already
        const auto basis = model.sensed.basis.leftCols(count);
        return emitter.listed ? basis.adjoint().lazyProduct(emitter.signature).squaredNorm()
                              : std::numeric_limits<double>::infinity();
    };
    for (resolved_emitter& emitter : emitters)
        emitter.listed = true;
    for (int extra = count; extra < model.rank; ++extra)
        std::min_element(emitters.begin(), emitters.end(), [&](const auto& a, const auto& b) {
            return membership(a) < membership(b);
        })->listed = false;
    for (int j = 0; j < model.trained_rank; ++j)
        emitters[j].listed = false;
}

//! Gives the strongest source the span of the copies that could take over from it in a fade. In a
//! short window, a lone source's fading paths pass for bursts.
void gather_paths(const std::vector<resolved_emitter>& emitters,
                  const std::vector<resolved_emitter*>& sources, const noise_model& model)
{
    constexpr double deepest_fade = 0.01;
    for (resolved_emitter* source : sources) {
        source->spread.resize(source->signature.size(), 0);
        source->fades = false;
    }
    if (sources.empty())
        return;
    resolved_emitter& strongest = *sources.front();
    cmatrix& paths = strongest.spread;
    paths = strongest.signature * std::sqrt(strongest.power * model.noise_power);
    const double energy = paths.squaredNorm();
    for (int k = model.heard.echo_count; k < model.heard.ghost_count; ++k)
        if (model.heard.ghosts.col(k).squaredNorm() > deepest_fade * energy)
            append_columns(paths, model.heard.ghosts.col(k));
    strongest.fades = paths.cols() > 1;
    for (const resolved_emitter& burst : emitters)
        if (!burst.listed && sources.size() == 1)
            append_columns(paths, burst.signature * std::sqrt(burst.power * model.noise_power));
    Eigen::Index loudest = 0;
    paths.colwise().squaredNorm().maxCoeff(&loudest);
    paths.col(0).swap(paths.col(loudest));
    paths.conservativeResize(Eigen::NoChange, std::min(paths.cols(), paths.rows()));
    orthonormalise(paths);
}

//! Flags those that are no single plane wave, and overpower a source.
void flag_interferers(const std::vector<resolved_emitter*>& sources)
{
    constexpr double overpowering = 50;
    constexpr double wave_misfit = 0.03; // of a plane wave on a good array
    for (resolved_emitter* emitter : sources) {
        const bearing& way = emitter->way;
        const bool plane_wave = way.paths.size() == 1 && (way.clean || way.misfit < wave_misfit);
        const auto is_victim = [&](const resolved_emitter* other) {
            return emitter->power > overpowering * other->power ||
                   (way.is_diffuse() && emitter->power > other->power &&
                    way.misfit > 5 * other->way.misfit);
        };
        emitter->interferer = emitter->has_bearing() && !plane_wave &&
                              std::any_of(sources.begin(), sources.end(), is_victim);
    }
}

} // namespace

void check_searchable(const antenna_array& array, const search_region& region)
{
    region.check();
    if (array.placed() &&
        (array.unit() == length_unit::wavelengths || !std::isnan(array.frequency_hz())))
        static_cast<void>(manifold(array, unknown, rvector::Ones(array.size()), region));
}

void clear_result(const decision& sensed, recovery_result& result)
{
    result.sensed = sensed;
    std::fill_n(result.sources.begin(), result.source_count, source{});
    result.signatures.leftCols(result.source_count).setZero();
    result.weights.leftCols(result.source_count).setZero();
    result.spectrum_db.fill(0);
    result.source_count = result.interference_rank = 0;
}

band_recovery::band_recovery(antenna_array array, const recovery_settings& settings, int band,
                             int bands)
    : d_array(std::move(array)), d_region(settings.region),
      d_calibrated(settings.calibrated || d_array.errors()),
      d_tracker(settings.waveforms, band + 1, bands)
{
}

void band_recovery::restart(const antenna_array& array, const recovery_settings& settings)
{
    const bool same = array.size() == d_array.size() &&
                      array.positions_in_wavelengths() == d_array.positions_in_wavelengths() &&
                      array.errors() == d_array.errors() &&
                      settings.region.sector == d_region.sector &&
                      settings.region.elevation == d_region.elevation;
    if (!same)
        set_region(settings.region);
    if (d_finder)
        d_finder->forget();
    d_array = array;
    d_calibrated = settings.calibrated || array.errors();
    d_separation.forget();
    d_tracker = tracker(settings.waveforms, 1, 1);
}

void band_recovery::set_region(const search_region& region)
{
    d_region = region;
    d_finder.reset();
}

manifold* band_recovery::steer_for(const noise_model& model)
{
    const double carrier_hz = model.sensed.span.frequency_hz;
    const bool retuned =
        carrier_hz != d_carrier_hz && !(std::isnan(carrier_hz) && std::isnan(d_carrier_hz));
    if (retuned)
        d_tracker.forget();
    d_carrier_hz = carrier_hz;
    if (!d_array.placed())
        return nullptr;
    d_used = (model.heard.noise.diagonal().real().array() > 0).cast<double>();
    if (!d_finder || retuned || d_used != d_finder->array().response().used) {
        d_finder.emplace(as_tuned(d_array, model.sensed.span), carrier_hz, d_used, d_region);
        d_separation.forget();
    }
    return &d_finder->array();
}

void band_recovery::recover(const noise_model& whole, recovery_result& result)
{
    const noise_model& model = d_bursts.without_bursts(whole);
    manifold* const array = model.rank > 0 ? steer_for(model) : nullptr;
    std::vector<resolved_emitter>& emitters = d_separation.run(model, array);
    list_counted(emitters, model);
    const bool promoted = array != nullptr && promote_faint_waves(model, *array, emitters);
    if (&model != &whole)
        d_bursts.null_bursts(whole, emitters);
    report(emitters, model, result);
    if (promoted) {
        result.sensed.count = result.source_count;
        d_separation.forget();
    }
}

void band_recovery::recover_snapshots(const noise_model& model, matrix_in interference,
                                      recovery_result& result)
{
    std::vector<resolved_emitter> emitters = resolve_snapshots(
        model.heard.covariance, model.heard.snapshots, interference, *steer_for(model));
    report(emitters, model, result);
    result.sensed.count = result.source_count;
    result.sensed.occupied = result.source_count > 0;
    result.interference_rank = static_cast<std::int32_t>(interference.cols());
}

void band_recovery::report(std::vector<resolved_emitter>& emitters, const noise_model& model,
                           recovery_result& result)
{
    clear_result(model.sensed, result);
    d_sources.clear();
    for (resolved_emitter& emitter : emitters) {
        emitter.listed =
            emitter.listed && std::isfinite(emitter.power + emitter.weights.squaredNorm());
        if (emitter.listed)
            d_sources.push_back(&emitter);
    }
    flag_interferers(d_sources);
    std::sort(d_sources.begin(), d_sources.end(),
              [](const auto* a, const auto* b) { return a->power > b->power; });
    gather_paths(emitters, d_sources, model);
    const auto& identities = d_tracker.update(d_sources, d_finder ? &d_finder->array() : nullptr);

    result.interference_rank = static_cast<std::int32_t>(emitters.size() - d_sources.size());
    for (const resolved_emitter* emitter : d_sources) {
        const int j = result.source_count++;
        source& described = result.sources[j];
        described.power_db = 10 * std::log10(std::max(emitter->power, 1e-20));
        described.interferer = emitter->interferer;
        described.id = identities[j].id;
        described.port = identities[j].port;
        if (d_finder)
            d_finder->describe(emitter->way, described);
        result.signatures.col(j) = emitter->signature;
        result.weights.col(j) = emitter->weights;
        result.interference_rank += emitter->interferer;
    }
    if (d_finder && !d_sources.empty()) {
        d_finder->echoes().add(model, d_finder->array(), result);
        draw_spectrum(emitters, result);
    }
    result.sensed.span.untrusted = judge(model);
}

void band_recovery::draw_spectrum(const std::vector<resolved_emitter>& emitters,
                                  recovery_result& result)
{
    d_drawn.resize(d_array.size(), d_array.size());
    int count = 0;
    for (const bool listed : { false, true })
        for (const resolved_emitter& emitter : emitters)
            if (emitter.listed == listed)
                d_drawn.col(count++) = emitter.signature * std::sqrt(emitter.power);
    const double elevation_deg =
        result.sources[0].path_count > 0 ? result.sources[0].elevation_deg : 0;
    d_finder->view().draw_spectrum(d_drawn.leftCols(count), count - result.source_count,
                                   d_finder->array(), elevation_deg, result.spectrum_db);
}

distrust band_recovery::judge(const noise_model& model) const
{
    const decision& sensed = model.sensed;
    if (!d_array.placed())
        return distrust::no_geometry;
    if (sensed.span.untrusted != distrust::none)
        return sensed.span.untrusted;
    // Where the receiver's own faint ghosts fill the array the errors allow for them, as they do
    // for a second emitter on two antennas.
    constexpr double faint_ghosts = 0.01;
    const frame_statistics& heard = model.heard;
    const int live = live_channels(heard);
    const double ghosts =
        heard.ghosts.leftCols(heard.ghost_count).squaredNorm() / heard.covariance.trace().real();
    const bool allowed_for = ghosts > 0 ? ghosts < faint_ghosts && sensed.count < live - 1
                                        : live == 2 && sensed.count == 1;
    if (sensed.full && !allowed_for)
        return distrust::array_full;
    if (d_sources.empty())
        return distrust::none;
    return judge_calibration(d_tracker.calibration_nats(), d_calibrated || sensed.span.calibrated);
}

} // namespace gr::subspace
