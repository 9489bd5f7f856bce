// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/types.h>

#include <cstdint>
#include <string>
#include <vector>

namespace gr::subspace {

enum class modulation { noise, tone, fm, qpsk };

//! "noise", "tone", "fm" or "qpsk", in any letter case.
modulation modulation_named(const std::string& name);
const char* name(modulation kind);

//! One way by which an emitter's waveform reaches the array.
struct arrival {
    double azimuth_deg = 0;
    double elevation_deg = 0;
    cdouble gain = 1; //!< relative to the emitter's other arrivals
    int delay_samples = 0;
    cvector signature; //!< if not empty, the elements' response, in place of the direction's
};

//! A simulated transmitter. Frequencies are fractions of the sample rate, and times are samples.
struct emitter {
    modulation waveform = modulation::noise;
    double power_db = 10; //!< per antenna, over unit noise, all arrivals together
    std::vector<arrival> arrivals{ arrival{} };
    //! Further arrivals, weaker than the first, from random azimuths within 90 degrees of
    //! boresight. They depend only on the scene's seed and the first arrival's azimuth.
    int scatter = 0;

    //! QPSK sends root-raised-cosine pulses (roll-off 0.35) every round(1 / bandwidth) samples.
    double bandwidth = 1;
    double offset = 0;

    std::uint64_t start = 0;
    std::uint64_t duration = 0; //!< 0: it never stops
    std::uint64_t period = 0;   //!< 0: it does not repeat

    double drift_deg = 0; //!< azimuth change per sample
    bool fading = false;  //!< a new random signature in every frame

    //! The share of these samples during which it transmits.
    double share_on(std::uint64_t sample_start, std::uint64_t sample_count) const;
};

} // namespace gr::subspace
