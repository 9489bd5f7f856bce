// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/types.h>

#include <cstdint>
#include <string>
#include <vector>

namespace gr::subspace {

enum class modulation { noise, tone, fm, qpsk, voice, am, fsk, ook, pulse, chirp, ofdm };

//! One of the names above, in any letter case.
modulation modulation_named(const std::string& name);
const char* name(modulation kind);

//! One way by which an emitter's waveform reaches the array.
struct arrival {
    double azimuth_deg = 0;
    double elevation_deg = 0;
    cdouble gain = 1; //!< relative to the emitter's other arrivals
    int delay_samples = 0;
    cvector signature;  //!< if not empty, the elements' response, in place of the direction's
    double doppler = 0; //!< the path's own frequency shift, as a fraction of the sample rate
};

//! A simulated transmitter. Frequencies are fractions of the sample rate, and times are samples.
struct emitter {
    modulation waveform = modulation::noise;
    double power_db = 10; //!< per antenna, over unit noise, all arrivals together
    std::vector<arrival> arrivals{ arrival{} };
    //! Further arrivals, weaker than the first, from random azimuths within 90 degrees of
    //! boresight. They depend only on the scene's seed and the first arrival's azimuth.
    int scatter = 0;
    double scatter_db = unknown; //!< if given, their power together, against the first arrival's
    int delay_spread = 0;        //!< they come up to so many samples after the first
    //! The array moves ahead: each arrival is shifted by doppler cos(azimuth), and scatter comes
    //! from all around.
    double doppler = 0;

    //! QPSK sends root-raised-cosine pulses (roll-off 0.35) every round(1 / bandwidth) samples.
    double bandwidth = 1;
    double offset = 0;
    std::vector<double> hops; //!< added to `offset`, one for each period in turn
    double sweep = 0;         //!< samples for a chirp to cross its band; 0: LoRa-like symbols

    std::uint64_t start = 0;
    std::uint64_t duration = 0; //!< 0: it never stops
    std::uint64_t period = 0;   //!< 0: it does not repeat

    double drift_deg = 0; //!< azimuth change per sample
    bool fading = false;  //!< a new random signature in every frame

    //! The share of these samples during which it transmits.
    double share_on(std::uint64_t sample_start, std::uint64_t sample_count) const;

    //! The frequency, hops included, that it has at a sample.
    double offset_at(std::uint64_t position) const;

    //! The width that holds about 99 % of its power.
    double occupied_bandwidth() const;
};

//! One emitter's stay on one frequency, as it was sent: the truth to score a survey against.
struct sent_transmission {
    int emitter;
    std::uint64_t sample_start;
    std::uint64_t sample_count;
    double offset;
    double bandwidth;   //!< occupied
    double snr_db;      //!< on one antenna, within that bandwidth
    double azimuth_deg; //!< of the first arrival, halfway through
};

//! The transmissions within the first `samples`, by their start, for noise of unit power.
std::vector<sent_transmission> transmissions_of(const std::vector<emitter>& emitters,
                                                std::uint64_t samples);

} // namespace gr::subspace
