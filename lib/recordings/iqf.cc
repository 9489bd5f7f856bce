// SPDX-License-Identifier: GPL-3.0-or-later
#include "iqf.h"

#include "radio/heimdall.h"

#include <array>
#include <map>

namespace gr::subspace {

namespace {

class iqf_reader
{
public:
    //! The recorder pads a file with zeros after its frame. Frames back to back are read too.
    void add_file(const std::string& path)
    {
        const input_file file(path);
        d_layout.files.push_back(path);
        const auto shared_path = std::make_shared<const std::string>(path);
        std::array<unsigned char, heimdall::v1_header_bytes> bytes{};
        if (file.size() < bytes.size())
            return cut(path + " is truncated inside its header, so its frame was cut");
        for (std::uint64_t offset = 0; offset + bytes.size() <= file.size();) {
            file.read(offset, bytes.data(), bytes.size());
            if (offset > 0 && !heimdall::starts_v1_frame(bytes.data()))
                break;
            const heimdall::frame_header header = heimdall::parse_v1_header(bytes.data());
            offset += bytes.size();
            add_frame(header, shared_path, offset, file.size() - offset);
            offset += header.payload_bytes();
        }
    }

    recording_layout finish(const std::string& name)
    {
        std::string dropped;
        for (const auto& [reason, frames] : d_dropped)
            dropped += text(dropped.empty() ? "" : ", ", frames, " (", reason, ")");
        if (d_layout.groups.empty())
            refuse(name, ": has no usable frame", dropped.empty() ? "" : "; dropped: ", dropped,
                   d_layout.warnings.empty() ? "" : "; it is truncated");
        if (!dropped.empty())
            d_layout.warnings.push_back("frames were dropped: " + dropped);
        d_layout.name = name;
        d_layout.format = "Heimdall";
        d_layout.samples = d_sequence.samples();
        return std::move(d_layout);
    }

private:
    void cut(const std::string& warning)
    {
        d_layout.warnings.push_back(warning);
        d_sequence.interrupt("truncated frame");
    }

    void add_frame(const heimdall::frame_header& stated,
                   const std::shared_ptr<const std::string>& path, std::uint64_t offset,
                   std::uint64_t bytes_present)
    {
        // The last channel is the first to be cut, and a sample needs every channel.
        heimdall::frame_header frame = stated;
        if (!frame.unusable && bytes_present < frame.payload_bytes()) {
            const std::uint64_t missing = frame.payload_bytes() - bytes_present;
            frame.samples = (frame.channel_bytes() - std::min(missing, frame.channel_bytes())) /
                            sample_bytes(frame.format);
        }
        if (frame.unusable)
            ++d_dropped[frame.unusable];
        if (frame.unusable || frame.samples > 0)
            if (const auto change = d_sequence.next(frame))
                add_samples(*change, stated, path, offset);
        if (frame.samples < stated.samples)
            cut(text(*path, " is truncated: ", stated.samples - frame.samples, " of ",
                     stated.samples, " samples were cut"));
    }

    void add_samples(const capture& change, const heimdall::frame_header& frame,
                     const std::shared_ptr<const std::string>& path, std::uint64_t offset)
    {
        auto& groups = d_layout.groups;
        if (groups.empty())
            groups.assign(frame.channels, { frame.format, 1, {} });
        if (d_layout.channels() != frame.channels || groups[0].format.bytes != frame.format.bytes)
            refuse("has ", frame.channels, " channels of ", datatype_name(frame.format),
                   ", but earlier frames have ", groups.size(), " of ",
                   datatype_name(groups[0].format));
        for (int c = 0; c < frame.channels; ++c)
            groups[c].stretches.push_back(
                { change.sample_start, path, offset + c * frame.channel_bytes() });
        d_layout.tags.insert(d_layout.tags.end(), d_sequence.news().begin(),
                             d_sequence.news().end());
        if (d_layout.captures.empty() || !change.gap.empty() || !std::isnan(change.frequency_hz) ||
            !std::isnan(change.sample_rate))
            d_layout.captures.push_back(change);
    }

    recording_layout d_layout;
    heimdall::frame_sequence d_sequence;
    std::map<std::string, int> d_dropped;
};

} // namespace

recording_layout open_iqf(const std::vector<std::string>& paths)
{
    iqf_reader reader;
    for (const std::string& path : paths)
        naming_file(path, [&] { reader.add_file(path); });
    return reader.finish(paths.front());
}

} // namespace gr::subspace
