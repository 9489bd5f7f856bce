// SPDX-License-Identifier: GPL-3.0-or-later
#include "band_recovery.h"
#include "common/require.h"
#include "noise_estimator.h"
#include "plane_waves.h"
#include "snapshots.h"

#include <gnuradio/subspace/recovery/find_sources.h>
#include <gnuradio/subspace/sensing/sense.h>

namespace gr::subspace {

namespace {

//! With fewer samples a channel, frames are so short that the sensing chain misses weak sources.
constexpr Eigen::Index fewest_samples_for_frames = 256;

void check_search(const char* name, Eigen::Index channels, const antenna_array& array,
                  const search_region& region, const training_data& training)
{
    if (channels != array.size())
        refuse(name, " has ", channels, " channels (rows), but the array has ", array.size(),
               " elements");
    region.check();
    training.check(array.size());
    array.positions_in_wavelengths();
}

recovery_result recover_window(noise_model& model, bool counted, const antenna_array& array,
                               const search_region& region, const training_data& training)
{
    recovery_result result(array.size());
    band_recovery recovery(array, region, array.size());
    const trained_interference interference(training);
    noise_estimator estimator;
    if ((model.noise.diagonal().real().array() > 0).count() < 2) {
        clear_result(model.sensed, result);
    } else if (model.snapshots < fewest_snapshots_to_count) {
        const cmatrix signatures =
            interference.basis * interference.powers.cwiseSqrt().asDiagonal();
        recovery.recover_snapshots(model, signatures, result);
    } else {
        estimator.split(model);
        estimator.recognise(interference, model);
        if (counted)
            recovery.recover(model, result);
        else
            recovery.recover_guessed(model, result);
    }
    return result;
}

recovery_result recover_covariance(const cmatrix& covariance, double snapshots,
                                   const antenna_array& array, const search_region& region,
                                   const training_data& training)
{
    noise_model model(array.size());
    model.sensed.span.sample_count = static_cast<std::uint64_t>(snapshots);
    model.snapshots = snapshots;
    if (covariance.allFinite()) {
        model.covariance = covariance;
        model.sensed.frames = 1;
        guess_receiver(model);
    }
    return recover_window(model, false, array, region, training);
}

} // namespace

recovery_result find_sources(const sample_view& samples, const antenna_array& array,
                             const search_region& region, const training_data& training)
{
    check_search("x", samples.rows(), array, region, training);
    require_range("samples in x", samples.cols(), 1, 1e15);
    if (samples.cols() < fewest_samples_for_frames * samples.rows())
        return recover_covariance(covariance_of(samples), static_cast<double>(samples.cols()),
                                  array, region, training);

    const sensed_window window = sense_window(samples);
    noise_model model(array.size());
    model.sensed = window.sensed;
    model.snapshots = window.statistics.snapshots;
    model.covariance = window.statistics.covariance;
    model.noise = window.statistics.noise;
    return recover_window(model, true, array, region, training);
}

recovery_result find_sources_in_covariance(const cmatrix& covariance, double snapshots,
                                           const antenna_array& array, const search_region& region,
                                           const training_data& training)
{
    check_search("the covariance", covariance.rows(), array, region, training);
    if (covariance.cols() != covariance.rows())
        refuse("the covariance is ", covariance.rows(), " by ", covariance.cols(),
               ", but must be square");
    require_range("snapshots", snapshots, 1, 1e15);
    if ((covariance - covariance.adjoint()).norm() > 1e-3 * covariance.norm())
        refuse("the covariance is not Hermitian, but must be the mean of x x^H");
    return recover_covariance((covariance + covariance.adjoint()) / 2, snapshots, array, region,
                              training);
}

} // namespace gr::subspace
