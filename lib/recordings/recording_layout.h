// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "io/files.h"
#include "io/sample_format.h"

#include <gnuradio/subspace/io/recording.h>

#include <functional>

namespace gr::subspace {

//! Samples that follow each other in one file, up to the next stretch.
struct stretch {
    std::uint64_t sample_start = 0;
    std::shared_ptr<const std::string> path;
    std::uint64_t byte_offset = 0;
    sample correction = 1; //!< multiplies the samples
};

using reader_factory = std::function<std::unique_ptr<byte_reader>()>;

//! Channels that are interleaved with each other.
struct channel_group {
    sample_format format;
    int channels = 1;
    std::vector<stretch> stretches; //!< in order, the first at sample 0
    reader_factory decoder{};       //!< if set, it gives the bytes in place of the stretches' files
};

//! Where every sample of a recording lies, and what is known of it. Each format parses to this.
struct recording_layout {
    std::string name; //!< for messages
    std::string format;
    std::vector<channel_group> groups;
    std::uint64_t samples = 0;
    std::vector<capture> captures;
    std::vector<stored_tag> tags;
    std::vector<Eigen::Vector3d> positions_m; //!< one per channel, or none
    std::vector<std::string> warnings;
    std::vector<std::string> files;
    std::vector<checksum> checksums;
    std::vector<std::shared_ptr<const scratch_file>> unpacked;
    std::vector<std::uint64_t>
        calibration_starts;                     //!< of the captures that hold a calibration signal
    std::optional<std::uint64_t> channel_index; //!< of its first channel, in a larger array
    std::optional<std::uint64_t> global_index;  //!< of its first sample, in the radio's stream
    double time_resolution_s = 0;               //!< of the first capture's time

    int channels() const;

    //! Sets `samples` to what `bytes` hold, with a warning if a part of one is left over.
    void count_samples(std::uint64_t bytes, int snapshot_bytes);
};

//! One file of interleaved channels and nothing else.
recording_layout plain_layout(const byte_range& data, const sample_format& format, int channels);

struct kept_range {
    std::uint64_t start = 0;
    std::uint64_t end = 0;
};

//! Leaves only these samples, which must be in order. What lay between becomes a gap.
void keep_only(recording_layout& layout, const std::vector<kept_range>& kept,
               const std::string& gap);

//! Sorts the parts by their channel index, if each has one of its own.
bool order_by_channel_index(std::vector<recording_layout>& parts);

//! The parts' channels side by side, from the time at which all have begun. Throws if they are not
//! from one coherent receiver.
recording_layout side_by_side(std::vector<recording_layout> parts,
                              const recording_options& options);

} // namespace gr::subspace
