// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/survey/transmission.h>

#include <list>
#include <map>

namespace gr::subspace::tiles {

//! How far a transmission's signature may lie from its transmitter's.
struct signature_doubt {
    double error = 0; //!< as a share of its power
    cmatrix hidden;   //!< directions in which it is unknown
    double scale = 1; //!< the signature's squared length, in the units of `hidden`
    bool fading = false;
    bool ended = false; //!< though it may not be closed yet
};

//! Groups transmissions by their transmitters. One transmitter has one signature and one kind of
//! signal, and is on one frequency at a time.
class emitter_book
{
public:
    static constexpr std::size_t most_emitters = 4096;

    //! Sets `emitter`. `resolution_hz` is the least difference of frequency or width that counts.
    void assign(transmission& heard, const signature_doubt& doubt, double resolution_hz);
    //! Takes note of an assigned transmission's later figures.
    void update(const transmission& heard, const signature_doubt& doubt);
    //! Of its length alone.
    void extend(std::uint64_t emitter, std::uint64_t id, std::uint64_t sample_count, bool ended);

    std::vector<emitter_summary> summaries() const;

private:
    //! A transmitter's latest transmission on one frequency.
    struct sighting {
        transmission heard;
        signature_doubt doubt;
    };
    struct entry {
        std::uint64_t id;
        emitter_summary summary;
        std::vector<sighting> sightings; //!< the latest last
    };

    static double mismatch(const entry& known, const transmission& heard,
                           const signature_doubt& doubt, double resolution_hz);

    std::list<entry> d_entries; //!< the most recently heard first
    std::map<std::uint64_t, std::list<entry>::iterator> d_by_id;
    std::uint64_t d_next_id = 0;
};

} // namespace gr::subspace::tiles
