// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "json.h"

#include <gnuradio/subspace/field/station.h>
#include <gnuradio/subspace/io/recording.h>

namespace gr::subspace {

//! Gathers a recording's metadata, and writes it as a SigMF meta file.
class sigmf_writer
{
public:
    //! Captures and annotations together; within what `recording` reads back.
    static constexpr std::size_t max_entries = 200'000;

    sigmf_writer(int channels, std::optional<antenna_array> array, bool metadata_only);

    void set_station(const station& from);

    //! In order. What is known in it is merged into a capture at the same sample.
    void add_capture(const capture& change);

    //! It must have `core:sample_start`. Any order will do.
    void add_annotation(output_json annotation);

    bool full() const;
    const capture& last_capture() const { return d_captures.back(); }

    void save(const std::string& path);

private:
    output_json capture_json(const capture& segment, const output_json& geometry) const;
    output_json geometry_json() const;

    int d_channels;
    std::optional<antenna_array> d_array;
    bool d_metadata_only;
    std::vector<capture> d_captures; //!< each with the frequency and rate in force
    std::vector<place> d_places;     //!< of the station, at each capture
    station d_station;
    output_json::array_t d_annotations;
};

} // namespace gr::subspace
