// SPDX-License-Identifier: GPL-3.0-or-later
#include "band_recovery.h"
#include "common/require.h"
#include "separation/training.h"
#include "snapshots.h"

#include <gnuradio/subspace/array/aligned_copy.h>
#include <gnuradio/subspace/recovery/find_sources.h>
#include <gnuradio/subspace/sensing/sense.h>

namespace gr::subspace {

namespace {

void check_search(const char* name, Eigen::Index channels, const antenna_array& array,
                  const recovery_settings& settings)
{
    if (channels != array.size())
        refuse(name, " has ", channels, " channels (rows), but the array has ", array.size(),
               " elements");
    settings.region.check();
    settings.training.check(array.size());
    array.positions_in_wavelengths();
}

recovery_result recover_window(sensed_window window, const antenna_array& array,
                               const recovery_settings& settings)
{
    noise_model model(std::move(window.sensed), std::move(window.statistics));
    noise_estimator().complete(model, trained_interference(settings.training));
    recovery_result result(array.size());
    if (model.rank == 0)
        check_searchable(array, settings.region);
    // On a small problem, making the tables and the storage would take as long as solving it.
    constexpr int largest_kept = 32;
    thread_local std::optional<band_recovery> kept;
    if (array.size() > largest_kept ||
        settings.region.elevation.first != settings.region.elevation.second) {
        band_recovery(array, settings).recover(model, result);
        return result;
    }
    if (kept)
        kept->restart(array, settings);
    (kept ? *kept : kept.emplace(array, settings)).recover(model, result);
    return result;
}

recovery_result recover_few_snapshots(const cmatrix& covariance, double snapshots,
                                      const antenna_array& array, const recovery_settings& settings)
{
    if (!array.placed())
        refuse("there are ", snapshots, " snapshots, but without a geometry it takes at least ",
               fewest_samples);
    noise_model model(array.size());
    model.sensed.span.sample_count = static_cast<std::uint64_t>(snapshots);
    model.heard.snapshots = snapshots;
    model.heard.covariance = covariance;
    model.heard.noise.diagonal() = covariance.diagonal();
    recovery_result result(array.size());
    if (!covariance.allFinite() || live_channels(model.heard) < 2) {
        clear_result(model.sensed, result);
        return result;
    }
    model.sensed.frames = 1;
    const trained_interference trained(settings.training);
    band_recovery(array, settings)
        .recover_snapshots(model, trained.basis * trained.powers.cwiseSqrt().asDiagonal(), result);
    return result;
}

} // namespace

recovery_result find_sources(const sample_view& samples, const antenna_array& array,
                             const search_region& region, const training_data& training,
                             bool calibrated, const calibration& known)
{
    const recovery_settings settings{ region, training, false, array.size(),
                                      calibrated || !known.empty() };
    check_search("x", samples.rows(), array, settings);
    const auto length = static_cast<double>(require_range("samples in x", samples.cols(), 1, 1e15));
    const antenna_array measured = known.applied_to(array);
    const aligned_copy corrected(samples, known, false);
    if (length < fewest_samples)
        return recover_few_snapshots(covariance_of(corrected.samples()), length, measured,
                                     settings);
    return recover_window(sense_window(corrected.samples()), measured, settings);
}

recovery_result find_sources_in_covariance(const cmatrix& covariance, double snapshots,
                                           const antenna_array& array, const search_region& region,
                                           const training_data& training, bool calibrated,
                                           const calibration& known)
{
    const recovery_settings settings{ region, training, false, array.size(),
                                      calibrated || !known.empty() };
    check_search("the covariance", covariance.rows(), array, settings);
    if (covariance.cols() != covariance.rows())
        refuse("the covariance is ", covariance.rows(), " by ", covariance.cols(),
               ", but must be square");
    require_range("snapshots", snapshots, 1, 1e15);
    if ((covariance - covariance.adjoint()).norm() > 1e-3 * covariance.norm())
        refuse("the covariance is not Hermitian, but must be the mean of x x^H");
    const antenna_array measured = known.applied_to(array);
    cmatrix hermitian = (covariance + covariance.adjoint()) / 2;
    for (std::size_t c = 0; c < known.channels.size(); ++c) {
        const channel_response& channel = known.channels[c];
        if (std::abs(channel.delay_samples) > 0.1) // costs under 0.1 dB of coherence
            refuse("the calibration delays channel ", c, " by ", channel.delay_samples,
                   " samples, which no covariance can undo: give the samples");
        hermitian.row(static_cast<Eigen::Index>(c)) /= channel.gain();
        hermitian.col(static_cast<Eigen::Index>(c)) /= std::conj(channel.gain());
    }
    if (snapshots < fewest_samples)
        return recover_few_snapshots(hermitian, snapshots, measured, settings);
    return recover_window(sense_covariance(hermitian, snapshots), measured, settings);
}

} // namespace gr::subspace
