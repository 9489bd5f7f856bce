// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "separation/emitter.h"

namespace gr::subspace {

//! Follows the sources of one band from window to window.
class tracker
{
public:
    //! `ports` are shared among the sources. Ids count up from `first_id` in steps of `id_step`.
    tracker(int ports, std::uint32_t first_id, std::uint32_t id_step);

    struct identity {
        std::uint32_t id;
        int port;
    };

    //! Gives the emitters, strongest first, their ids and ports. Turns the phase of each signature
    //! and its weights to continue the last, and keeps an interferer flagged while it is alone.
    const std::vector<identity>& update(const std::vector<resolved_emitter*>& emitters,
                                        const manifold* array);

    //! The sum of each emitter's latest `calibration_evidence`. Those that have gone have a
    //! bounded say, since the phases may have changed.
    double calibration_nats() const;

    //! After a retune the emitters are others.
    void forget() { d_tracks.clear(); }

private:
    struct track {
        cvector signature;
        identity known_as;
        cvector weights{};
        std::optional<unit_vector> direction = std::nullopt;
        calibration_evidence calibration{};
        bool interferer = false;
        int absent = 0;   //!< windows
        cmatrix spread{}; //!< of its paths, if it was fading
        cvector loudest{};
        int steady = 0;   //!< windows since then
        bool led = false; //!< it was the strongest
    };

    void match(const std::vector<resolved_emitter*>& emitters, const manifold* array);
    void assign_port(track& wanting);

    int d_ports;
    std::uint32_t d_next_id;
    std::uint32_t d_id_step;
    std::vector<track> d_tracks;
    std::vector<int> d_track_of;
    std::vector<identity> d_identities;
    std::vector<double> d_likeness;
};

} // namespace gr::subspace
