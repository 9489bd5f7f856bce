// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "files.h"
#include "sample_format.h"

#include <gnuradio/subspace/io/recording.h>

namespace gr::subspace {

//! Samples that follow each other in one file, up to the next stretch.
struct stretch {
    std::uint64_t sample_start = 0;
    std::shared_ptr<const std::string> path;
    std::uint64_t byte_offset = 0;
    sample correction = 1; //!< multiplies the samples
};

//! Channels that are interleaved with each other.
struct channel_group {
    sample_format format;
    int channels = 1;
    std::vector<stretch> stretches; //!< in order, the first at sample 0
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

    int channels() const;

    //! Sets `samples` to what `bytes` hold, with a warning if a part of one is left over.
    void count_samples(std::uint64_t bytes, int snapshot_bytes);
};

//! One file of interleaved channels and nothing else.
recording_layout plain_layout(const byte_range& data, const sample_format& format, int channels);

//! The parts' channels side by side. Throws if they are not from one coherent receiver.
recording_layout side_by_side(std::vector<recording_layout> parts);

} // namespace gr::subspace
