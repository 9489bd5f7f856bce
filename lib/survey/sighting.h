// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/survey/transmission.h>

//! \file
//! Whether a transmission comes from the transmitter of some earlier ones. One transmitter has one
//! signature and one kind of signal, and is on one frequency at a time.

namespace gr::subspace::tiles {

//! How far a transmission's signature may lie from its transmitter's.
struct signature_doubt {
    double error = 0; //!< as a share of its power
    cmatrix hidden;   //!< directions in which it is unknown
    double scale = 1; //!< the signature's squared length, in the units of `hidden`
    //! How far it may be from one transmission to the next, as the transmitter moves among echoes:
    //! what it has shown for sure, and what it has not ruled out.
    double least_wander = 0;
    double most_wander = 0;
    bool fading = false;
    bool ended = false; //!< though it may not be closed yet
};

//! What is remembered of a transmission.
struct sighting {
    //! `resolution_hz` is the least difference of frequency or width that counts.
    sighting(const transmission& heard, signature_doubt doubt, double resolution_hz);

    std::uint64_t id;
    double sample_rate, resolution_hz;
    double start_s, duration_s;
    double place_hz, width_hz, power_db;
    cvector signature;
    signature_doubt doubt;

    bool shares_channel(const sighting& other) const;
    bool shares_signature(const sighting& other) const;
};

//! How many sightings on one channel speak for an emitter, so that an odd one does not decide.
constexpr std::size_t sightings_per_channel = 4;

struct resemblance {
    double distance = HUGE_VAL; //!< of the signatures, over what it may be: under 1 if they agree
    bool at_home = false;       //!< on one of the emitter's channels
    bool clashes = false;       //!< the emitter was on the air with another signal then

    bool fits() const { return distance < 1 && !clashes; }
    //! The least is the likeliest.
    double cost() const { return distance + (at_home ? 0 : 1); }
};

//! `emitter` has the latest last.
resemblance resemblance_to(const std::vector<sighting>& emitter, const sighting& heard);

//! Whether it is like one of them in all but a signature that is up to twice as far turned as it
//! may be, or is a piece of one. Other signals now and then spoil a transmission that much.
bool nearly_fits(const std::vector<sighting>& emitter, const sighting& heard);

} // namespace gr::subspace::tiles
