// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "fourier.h"

#include <gnuradio/subspace/array/calibration.h>

#include <array>

namespace gr::subspace {

//! With the longest lag, this fills a transform of 16384.
constexpr int lag_search_samples = 16384 - max_slip;

//! A channel's spectrum with every bin at unit magnitude, so that tones, DC and coloured noise
//! have no more say in a correlation than their width gives them.
class whitened_spectrum
{
public:
    static constexpr int bands = 128;

    //! Uses at most `lag_search_samples`. False if they are mostly constant, or not finite.
    bool compute(const sample* samples, int count, aligned_samples& scratch);

    const aligned_samples& bins() const { return d_bins; }
    int samples() const { return d_samples; }
    bool occupied(int band) const { return d_occupied[band]; } //!< well over the noise floor

    //! Near 1 for a bin far over the noise floor, and near 0 for one at it.
    float prominence(int bin) const { return d_magnitude[bin] / (d_magnitude[bin] + 4 * d_floor); }

private:
    aligned_samples d_bins;
    std::array<bool, bands> d_occupied{};
    std::vector<float> d_magnitude;
    float d_floor = 0;
    int d_samples = 0;
};

//! How a channel's timing relates to a reference's.
struct lag_finding {
    enum class verdict {
        unrelated,   //!< they share no signal
        ambiguous,   //!< no single delay explains them: a tone, a period, echoes, several sources
        as_expected, //!< they correlate at the expected lag
        moved        //!< they correlate at `lag` and nowhere else
    };
    verdict outcome = verdict::unrelated;
    int lag = 0;        //!< how late the channel is
    float strength = 0; //!< of the peak, over the noise
};

//! Cross-correlates whitened spectra at lags up to `max_slip`.
class lag_search
{
public:
    lag_finding compare(const whitened_spectrum& channel, const whitened_spectrum& reference,
                        int expected_lag);

    //! For a signal known to be one source: its lag, however small. 0 if no one lag stands out.
    int strongest_lag(const whitened_spectrum& channel, const whitened_spectrum& reference);

private:
    lag_finding correlate(int samples, float bins_used, int expected_lag);
    bool is_sustained(const whitened_spectrum& channel, const whitened_spectrum& reference,
                      int lag);
    bool is_pure_delay(int lag, int expected_lag, float band_noise) const;

    aligned_samples d_cross;
    aligned_samples d_correlation;
    aligned_samples d_reference;
    std::vector<float> d_power;
};

} // namespace gr::subspace
