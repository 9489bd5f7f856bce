// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "sighting.h"

#include <list>
#include <map>
#include <optional>

namespace gr::subspace::tiles {

//! Groups transmissions by their transmitters.
class emitter_book
{
public:
    static constexpr std::size_t most_emitters = 4096;

    //! Sets `emitter`, when a transmission is announced, and afresh when it is closed.
    void enter(transmission& heard, const signature_doubt& doubt, double resolution_hz);
    //! Takes note of an open transmission's length.
    void extend(std::uint64_t id, std::uint64_t sample_count, bool ended);

    std::vector<emitter_summary> summaries() const;

private:
    struct entry {
        std::uint64_t id;
        emitter_summary summary;
        std::vector<sighting> sightings; //!< the last few on each channel; the latest last
        std::uint64_t clashes = 0;       //!< with transmissions that it would otherwise have taken
        std::optional<sighting> odd{};   //!< the last that only nearly fitted
        std::uint64_t odd_at = 0;        //!< the count of transmissions then

        void remember(sighting heard);
    };
    using place = std::list<entry>::iterator;

    place withdraw(const sighting& heard);
    place choose(const sighting& heard, bool closed);
    place adopt(const sighting& heard);
    place found_entry(int channels);
    place merge(place a, place b);
    void remove(place gone);

    std::list<entry> d_entries;            //!< the most recently heard first
    std::map<std::uint64_t, place> d_open; //!< by the transmission's id
    std::uint64_t d_next_id = 0;
};

} // namespace gr::subspace::tiles
