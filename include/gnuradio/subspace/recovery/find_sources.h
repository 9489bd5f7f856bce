// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/array/calibration.h>
#include <gnuradio/subspace/recovery/items.h>
#include <gnuradio/subspace/recovery/settings.h>

namespace gr::subspace {

//! The sources in [channels, samples], taken as one window.
//!
//! They take the route of the Recovery block. Under 8 samples nothing shows which paths share a
//! waveform, so each is listed as a source. Silence, NaN and infinity give no source. `calibrated`
//! vouches for the channels' phases. Throws std::invalid_argument for shapes that do not match and
//! for a bad region. The `known` calibration applies to the samples, but not to `training`.
recovery_result find_sources(const sample_view& samples, const antenna_array& array,
                             const search_region& region = {}, const training_data& training = {},
                             bool calibrated = false, const calibration& known = {});

//! The same from the mean of x x^H over `snapshots` independent samples. A calibration
//! with delays cannot be applied to it.
recovery_result find_sources_in_covariance(const cmatrix& covariance, double snapshots,
                                           const antenna_array& array,
                                           const search_region& region = {},
                                           const training_data& training = {},
                                           bool calibrated = false, const calibration& known = {});

} // namespace gr::subspace
