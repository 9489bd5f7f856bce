// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "io/sample_format.h"

#include <gnuradio/subspace/io/recording.h>

//! \file
//! The frames of KrakenSDR's Heimdall server. Each is a header and then one channel after another.

namespace gr::subspace::heimdall {

constexpr std::size_t v1_header_bytes = 1024;
constexpr std::size_t v2_fixed_header_bytes = 32;
constexpr std::uint64_t max_payload_bytes = 512 << 20;
constexpr double v2_usual_rate = 2.4e6;

//! The reason for a gap in the frames' index.
constexpr const char* frames_lost = "frames lost";

struct frame_header {
    int channels = 0;
    std::uint32_t samples = 0; //!< per channel
    sample_format format;
    double frequency_hz = unknown;
    double sample_rate = unknown; //!< only data frames of version 1 give it
    std::optional<timestamp> end_time;
    std::optional<std::uint32_t> index; //!< counts frames
    std::uint32_t retunes = 0;
    std::uint32_t overdriven = 0; //!< a bit for each channel
    bool calibrating = false;
    const char* unusable = nullptr; //!< why the frame must be dropped, if it must

    double duration_s() const { return samples / sample_rate; }
    std::size_t channel_bytes() const { return std::size_t{ samples } * sample_bytes(format); }
    std::size_t payload_bytes() const { return channels * channel_bytes(); }
};

bool starts_v1_frame(const unsigned char* four_bytes);

//! These check every length, and throw std::invalid_argument.
frame_header parse_v1_header(const unsigned char* bytes);
frame_header parse_v2_header(const unsigned char* fixed_part);

//! In version 2 this many bytes about the channels follow the fixed part.
inline std::size_t v2_tuning_bytes(const frame_header& header) { return 8UL * header.channels; }
void parse_v2_tuning(const unsigned char* bytes, frame_header& header);

//! Follows a sequence of frames, and says what changes at each usable one.
class frame_sequence
{
public:
    //! Nothing for a frame that must be dropped. The capture holds only what is new.
    std::optional<capture> next(const frame_header& frame);

    //! The `calibrated` and `overload` tags that belong at the start of that frame.
    const std::vector<stored_tag>& news() const { return d_news; }

    //! Frames were lost for a reason that they will not show.
    void interrupt(const std::string& reason);

    std::uint64_t samples() const { return d_samples; }

private:
    std::optional<frame_header> d_previous;
    std::uint64_t d_samples = 0;
    std::string d_gap;
    std::vector<stored_tag> d_news;
};

} // namespace gr::subspace::heimdall
