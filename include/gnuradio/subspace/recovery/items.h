// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/sensing/items.h>

#include <array>

namespace gr::subspace {

constexpr int max_paths = 8;
constexpr int max_ambiguities = 7;
constexpr int spectrum_points = 360;

//! One window's covariance, split into noise and a signal subspace.
struct noise_model {
    static constexpr item_kind kind = item_kind::noise_model;
    explicit noise_model(int n) : noise_model(decision(n), frame_statistics(n)) {}
    noise_model(decision made, frame_statistics statistics)
        : sensed(std::move(made)), heard(std::move(statistics)),
          signal(cmatrix::Zero(heard.noise.rows(), heard.noise.rows())), filters(signal),
          trained(signal), snr(rvector::Zero(signal.rows()))
    {
    }

    decision sensed;
    frame_statistics heard;        //!< of the whole window
    double noise_power = 0;        //!< thermal, per antenna
    std::int32_t rank = 0;         //!< `sensed.count`, and strong bursts that it leaves out
    std::int32_t trained_rank = 0; //!< dimensions of trained interference that are present
    //! In its first `rank` columns H, with H H^H = (covariance - noise) / noise_power and the
    //! strongest first.
    cmatrix signal;
    cmatrix filters; //!< G, in `rank` columns, with G^H H = diag(sqrt(snr))
    cmatrix trained; //!< `trained_rank` signatures, scaled like `signal`
    rvector snr;     //!< of the `rank` dimensions, over the whole array

    template <class Self, class Visit>
    static void fields(Self& s, Visit visit)
    {
        decision::fields(s.sensed, visit);
        frame_statistics::fields(s.heard, visit);
        visit(s.noise_power, s.rank, s.trained_rank, s.signal, s.filters, s.trained, s.snr);
    }
};

struct direction {
    double azimuth_deg = 0;
    double elevation_deg = 0;
};

struct path {
    double azimuth_deg = 0;
    double elevation_deg = 0;
    double power_db = 0; //!< per antenna, over the thermal noise
};

//! One waveform. Its direction is that of its strongest path, and unknown if it has none.
struct source {
    double azimuth_deg = unknown;
    double elevation_deg = unknown;
    double error_deg = unknown; //!< standard error of the direction, mismatch included
    double power_db = 0;        //!< per antenna, over the thermal noise
    double fit = unknown;       //!< share of its signature that its paths explain
    std::uint32_t id = 0;
    std::int32_t port = -1; //!< Beamform's output, or -1
    std::int32_t path_count = 0;
    std::int16_t ambiguity_count = 0;
    bool interferer = false;
    std::uint8_t reserved = 0;
    std::array<path, max_paths> paths; //!< strongest first
    //! Directions that the array cannot tell from this one: mirror images and grating lobes, and
    //! others that fit nearly as well.
    std::array<direction, max_ambiguities> ambiguities;
};

//! What recovery says of one window in one band.
struct recovery_result {
    static constexpr item_kind kind = item_kind::recovery_result;
    explicit recovery_result(int n)
        : sensed(n), sources(n), signatures(cmatrix::Zero(n, n)), weights(signatures)
    {
    }

    decision sensed;
    std::int32_t source_count = 0;
    std::int32_t interference_rank = 0; //!< trained, flagged as interferers, or uncounted bursts
    std::vector<source> sources;        //!< the first `source_count`, strongest first
    //! In dB over the noise; point i is at azimuth i degrees, clockwise.
    std::array<float, spectrum_points> spectrum_db{};
    //! Column j is how the antennas respond to source j, with a mean power of 1.
    cmatrix signatures;
    cmatrix weights;                   //!< column j gives source j's waveform as w^H x
    std::uint64_t skipped_windows = 0; //!< so far, in all bands, this one included
    bool skipped = false;              //!< left out to keep up with a live radio

    template <class Self, class Visit>
    static void fields(Self& s, Visit visit)
    {
        decision::fields(s.sensed, visit);
        visit(s.source_count, s.interference_rank, s.sources, s.spectrum_db, s.signatures,
              s.weights, s.skipped_windows, s.skipped);
    }
};

} // namespace gr::subspace
