// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/recovery/items.h>

namespace gr::subspace {

enum class transmission_state : std::uint8_t { announced, updated, closed };

//! One source's stay on one frequency. Until it is closed, the figures are those so far.
struct transmission {
    static constexpr item_kind kind = item_kind::transmission;
    explicit transmission(int n) : signature(cvector::Zero(n)) {}

    std::uint64_t id = 0;
    std::uint64_t emitter = 0; //!< the same for all transmissions of one transmitter
    std::uint64_t sample_start = 0;
    std::uint64_t sample_count = 0;
    double time_s = unknown; //!< of the first sample, on the clock of `rx_time`
    double sample_rate = unknown;
    double offset_hz = 0;          //!< of its middle, from the tuned frequency
    double frequency_hz = unknown; //!< of its middle
    double bandwidth_hz = 0;       //!< that holds 99 % of its power
    double snr_db = 0;             //!< at one antenna, within the bandwidth
    source bearing;                //!< of the last two seconds. It has no paths without a geometry.
    distrust untrusted = distrust::no_geometry;
    transmission_state state = transmission_state::closed;
    cvector signature; //!< how the antennas respond to it, with a mean power of 1

    double duration_s() const { return static_cast<double>(sample_count) / sample_rate; }

    template <class Self, class Visit>
    static void fields(Self& s, Visit visit)
    {
        visit(s.id, s.emitter, s.sample_start, s.sample_count, s.time_s, s.sample_rate, s.offset_hz,
              s.frequency_hz, s.bandwidth_hz, s.snr_db, s.bearing, s.untrusted, s.state,
              s.signature);
    }
};

//! A stretch of one transmission's waveform, with the other signals nulled. The pieces of a
//! transmission follow each other without a gap, at one rate and about one frequency.
struct waveform_piece {
    double sample_rate = 0;
    double offset_hz = 0;    //!< on which it is centred, from the tuned frequency
    std::uint64_t first = 0; //!< samples in earlier pieces. Sample 0 is at `sample_start`.
    bool last = false;
    std::vector<sample> samples;
};

//! The closed transmissions of one transmitter.
struct emitter_summary {
    explicit emitter_summary(int n) : clearest(n) {}

    transmission clearest; //!< the one with the most energy, of the trusted if there are any
    std::uint64_t transmissions = 0;
    std::uint64_t first_sample = 0;
    std::uint64_t end_sample = 0;
    std::uint64_t samples_on = 0;
    //! The range of the transmissions' middles: as radio frequencies, or else as offsets.
    double lowest_hz = 0;
    double highest_hz = 0;
};

} // namespace gr::subspace
