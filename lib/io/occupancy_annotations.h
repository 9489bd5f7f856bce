// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "sigmf_writer.h"

#include <gnuradio/subspace/survey/transmission.h>

namespace gr::subspace {

//! The occupancy map as SigMF: an annotation for each run of windows in which a band is occupied
//! by the same number of emitters.
class occupancy_annotations
{
public:
    explicit occupancy_annotations(int channels) : d_metadata(channels, std::nullopt, true) {}

    void set_station(const station& from) { d_metadata.set_station(from); }

    //! Throws once the metadata is full.
    void add(const decision& sensed);
    //! A survey's map has a box for each transmission.
    void add(const transmission& heard);

    //! Ends the open runs.
    void save(const std::string& path);

private:
    struct run {
        extent span; //!< of all its windows
        int count = 0;
    };

    void require_room() const;
    void end_run(std::optional<run>& open);

    sigmf_writer d_metadata;
    std::vector<std::optional<run>> d_runs; //!< per band
};

} // namespace gr::subspace
