// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/sensing/items.h>

#include <array>

namespace gr::subspace {

constexpr int max_paths = 8;
constexpr int spectrum_points = 360;

struct path {
    double azimuth_deg = 0;
    double elevation_deg = 0;
    double power_db = 0; //!< per antenna, over the thermal noise
};

//! One waveform. Its direction is that of its strongest path.
struct source {
    double azimuth_deg = 0;
    double elevation_deg = 0;
    double error_deg = 0;
    double power_db = 0; //!< per antenna, over the thermal noise
    double fit = 0;      //!< share of its signature that its paths explain
    std::uint32_t id = 0;
    std::int32_t port = -1; //!< Beamform's output, or -1
    std::int32_t path_count = 0;
    bool interferer = false;
    std::array<path, max_paths> paths;
};

//! What recovery says of one window in one band.
struct recovery_result {
    explicit recovery_result(int n) : sensed(n), sources(n), weights(cmatrix::Zero(n, n)) {}

    decision sensed;
    std::int32_t source_count = 0;
    std::int32_t interference_rank = 0;
    std::vector<source> sources; //!< the first `source_count`, strongest first
    //! In dB; point i is at azimuth i degrees, clockwise.
    std::array<float, spectrum_points> spectrum_db{};
    cmatrix weights; //!< column j gives source j's waveform as w^H x
    bool skipped = false;

    template <class Self, class Visit>
    static void fields(Self& s, Visit visit)
    {
        decision::fields(s.sensed, visit);
        visit(s.source_count, s.interference_rank, s.sources, s.spectrum_db, s.weights, s.skipped);
    }
};

} // namespace gr::subspace
