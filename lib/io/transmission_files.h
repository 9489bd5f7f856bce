// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "files.h"
#include "sigmf_writer.h"

#include <gnuradio/subspace/survey/transmission.h>

#include <map>

namespace gr::subspace {

//! A SigMF annotation: the transmission's box, with its bearing as the label.
output_json annotation_of(const transmission& heard);

//! Writes each transmission's waveform as PREFIX-ID.sigmf-data, and its -meta when it ends.
class waveform_files
{
public:
    //! Throws unless the folder is writable, and without `overwrite` if such files exist.
    waveform_files(std::string prefix, bool overwrite);

    void set_station(const station& from) { d_station = from; }
    void add(const transmission& heard, const waveform_piece& piece);

private:
    std::string d_prefix;
    bool d_overwrite;
    station d_station;
    std::map<std::uint64_t, output_file> d_open;
};

} // namespace gr::subspace
