// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/survey/transmission.h>

#include <pmt/pmt.h>

#include <string>

namespace gr::subspace {

//! One emitter that is on the air now, whether Recovery or Survey found it.
struct sighting {
    std::uint64_t id = 0; //!< stays while it does
    double offset_hz = 0; //!< from the stream's centre
    double bandwidth_hz = unknown;
    double azimuth_deg = unknown;
    double error_deg = unknown;
    double power_db = 0; //!< per antenna, over the noise
    bool interferer = false;
    std::string untrusted; //!< why the bearing cannot be believed, if it cannot
    std::string remedy;
    std::vector<double> other_azimuths_deg; //!< mirror images and grating lobes
};

//! A short stretch of the air, as the feeds and the display show it.
struct air_view {
    std::uint64_t sample_start = 0;
    std::uint64_t sample_count = 0;
    double time_s = unknown;
    double frequency_hz = unknown; //!< of the stream's centre
    double sample_rate = unknown;
    bool full = false; //!< there may be more emitters than the array can count
    std::vector<float>
        spectrum_db{}; //!< over the whole stream, from its lowest frequency; or empty
    std::vector<sighting> sightings{};

    double duration_s() const { return static_cast<double>(sample_count) / sample_rate; }
};

//! Without a spectrum.
air_view view_of(const recovery_result& result);

//! Of its last two seconds, for which its bearing holds.
air_view view_of(const transmission& heard);

//! From a message of Survey's port "live". What is missing or mistyped stays unknown.
air_view view_of(const pmt::pmt_t& live);

} // namespace gr::subspace
