// SPDX-License-Identifier: GPL-3.0-or-later
#include "heimdall.h"

#include "common/require.h"

#include <boost/endian/conversion.hpp>

#include <cstring>
#include <utility>

namespace gr::subspace::heimdall {

namespace {

using boost::endian::load_big_u32;
using boost::endian::load_little_u32;
using boost::endian::load_little_u64;

constexpr sample_format tuner_bytes{ 'u', 1 };
constexpr std::uint32_t data_frame = 0, calibration_frame = 3;

void set_sizes(frame_header& header, std::uint32_t channels, std::uint32_t samples)
{
    header.channels = static_cast<int>(require_range("a frame's channel count", channels, 0, 32));
    header.samples = require_range("a frame's length", samples, 0, 1 << 23);
    require_range("a frame's payload in bytes", header.payload_bytes(), 0, max_payload_bytes);
    if (header.payload_bytes() == 0 && !header.unusable)
        header.unusable = "empty frame";
}

const char* why_v1_is_unusable(const unsigned char* bytes)
{
    const std::uint32_t type = load_little_u32(bytes + 4);
    if (type == calibration_frame)
        return "calibration frame";
    if (type != data_frame)
        return "not a data frame";
    if (load_little_u32(bytes + 248) != 0)
        return "calibration noise source on";
    if (load_little_u32(bytes + 236) == 0)
        return "samples not synchronised";
    return load_little_u32(bytes + 240) == 0 ? "phases not synchronised" : nullptr;
}

const char* why_v2_is_unusable(const unsigned char* bytes)
{
    constexpr std::uint32_t converged = 4, stale_flag = 0x200;
    const std::uint32_t phase_state = load_big_u32(bytes + 12);
    if (load_big_u32(bytes + 16) != 0)
        return "calibration noise source on";
    if (load_big_u32(bytes + 28) != 0)
        return "retuning";
    if ((phase_state & 0xFF) != converged)
        return "phases not synchronised";
    return phase_state & stale_flag ? "calibration stale" : nullptr;
}

double known_if_positive(double value) { return value > 0 && value < 1e15 ? value : unknown; }

} // namespace

bool starts_v1_frame(const unsigned char* four_bytes)
{
    return load_little_u32(four_bytes) == 0x2BF7B95A;
}

frame_header parse_v1_header(const unsigned char* bytes)
{
    if (!starts_v1_frame(bytes))
        refuse("a frame does not start with the sync word of Heimdall version 1");
    frame_header header;
    header.unusable = why_v1_is_unusable(bytes);
    const std::uint32_t samples = load_little_u32(bytes + 64);
    const std::uint32_t bits = load_little_u32(bytes + 100);
    if (bits != 8 && bits != 32 && samples > 0)
        refuse("a frame's bit depth is ", bits, ", but must be 8 or 32");
    header.format = bits == 8 ? tuner_bytes : sample_format();
    set_sizes(header, load_little_u32(bytes + 28), samples);
    header.frequency_hz = known_if_positive(static_cast<double>(load_little_u64(bytes + 40)));
    // With decimation, the other frames carry the converter's rate.
    if (load_little_u32(bytes + 4) == data_frame)
        header.sample_rate = known_if_positive(static_cast<double>(load_little_u64(bytes + 56)));
    if (const std::uint64_t ms = load_little_u64(bytes + 72))
        header.end_time = timestamp{ ms / 1000, static_cast<double>(ms % 1000) / 1000 };
    header.index = load_little_u32(bytes + 84);
    header.overdriven = load_little_u32(bytes + 104) & ((1ULL << header.channels) - 1);
    return header;
}

frame_header parse_v2_header(const unsigned char* fixed_part)
{
    if (std::memcmp(fixed_part, "MCHQ", 4) != 0)
        refuse("a frame does not start with the magic number of Heimdall version 2");
    frame_header header;
    header.unusable = why_v2_is_unusable(fixed_part);
    header.calibrating = header.unusable != nullptr;
    header.format = tuner_bytes;
    set_sizes(header, load_big_u32(fixed_part + 4), load_big_u32(fixed_part + 8));
    header.retunes = load_big_u32(fixed_part + 20);
    return header;
}

void parse_v2_tuning(const unsigned char* bytes, frame_header& header)
{
    for (int c = 0; c < header.channels; ++c) {
        const std::uint32_t bits = load_little_u32(bytes + 8L * c);
        float hz = 0;
        std::memcpy(&hz, &bits, sizeof hz);
        if (c == 0)
            header.frequency_hz = known_if_positive(hz);
        else if (std::abs(hz - header.frequency_hz) > 1e-6 * hz && !header.unusable)
            header.unusable = "channels tuned apart";
    }
}

void frame_sequence::interrupt(const std::string& reason)
{
    if (d_gap.empty())
        d_gap = reason;
}

std::optional<capture> frame_sequence::next(const frame_header& frame)
{
    if (frame.unusable) {
        interrupt(frame.unusable);
        return std::nullopt;
    }
    if (d_previous && frame.retunes != d_previous->retunes)
        interrupt("retuning");
    if (d_previous && frame.index && d_previous->index && *frame.index != *d_previous->index + 1)
        interrupt(frames_lost);

    capture change{ d_samples };
    const std::string gap = std::exchange(d_gap, "");
    if (d_previous)
        change.gap = gap;
    if (!d_previous || frame.frequency_hz != d_previous->frequency_hz)
        change.frequency_hz = frame.frequency_hz;
    if (!d_previous || frame.sample_rate != d_previous->sample_rate)
        change.sample_rate = frame.sample_rate;
    // The host's clock jitters by milliseconds, so between gaps the sample count keeps the time.
    if (frame.end_time && (!d_previous || !gap.empty()))
        change.time = std::isnan(frame.sample_rate) ? frame.end_time
                                                    : frame.end_time->after(-frame.duration_s());
    d_news.clear();
    if (!d_previous) // frames that Heimdall has not synchronised are dropped
        d_news.push_back({ d_samples, "calibrated", "true" });
    if (frame.overdriven != (d_previous ? d_previous->overdriven : 0))
        d_news.push_back({ d_samples, "overload", text(frame.overdriven) });
    d_previous = frame;
    d_samples += frame.samples;
    return change;
}

} // namespace gr::subspace::heimdall
