// SPDX-License-Identifier: GPL-3.0-or-later
#include "blocks/tag_values.h"
#include "other_formats.h"

#include <array>

namespace gr::subspace {

namespace {

constexpr std::uint64_t meta_header_bytes = 149; //!< of the fixed part, which a dictionary follows
constexpr std::uint64_t most_extra_bytes = 4096;

struct meta_segment {
    sample_format format;
    std::uint64_t item_bytes = 0;
    std::uint64_t header_bytes = 0;
    std::uint64_t data_bytes = 0;
    capture change;
};

//! An empty dictionary if it is none.
pmt::pmt_t dictionary_in(const std::string& bytes)
{
    try {
        const pmt::pmt_t value = pmt::deserialize_str(bytes);
        return pmt::is_dict(value) ? value : pmt::make_dict();
    } catch (const std::exception&) {
        return pmt::make_dict();
    }
}

std::string bytes_at(const input_file& file, std::uint64_t offset, std::uint64_t count)
{
    std::string bytes(std::min(count, file.size() - std::min(offset, file.size())), '\0');
    file.read(offset, bytes.data(), bytes.size());
    return bytes;
}

std::optional<meta_segment> read_meta_segment(const input_file& file, std::uint64_t offset)
{
    const std::string fixed = bytes_at(file, offset, meta_header_bytes);
    if (fixed.size() < meta_header_bytes || fixed.find("rx_rate") == std::string::npos)
        return std::nullopt;
    const pmt::pmt_t header = dictionary_in(fixed);
    const auto count = [&](const char* key, double lowest, double highest) {
        return static_cast<std::uint64_t>(
            require_range(key, number_named(header, key).value_or(-1), lowest, highest));
    };
    const auto value = [&](const char* key) {
        return pmt::dict_ref(header, pmt::intern(key), pmt::PMT_F);
    };
    // GNU Radio's gr_file_types: byte, short, int, long, long long, float, double.
    constexpr std::array numbers = { "i8", "i16", "i32", "i64", "i64", "f32", "f64" };
    meta_segment segment;
    segment.format = parse_datatype(
        text(pmt::is_true(value("cplx")) ? 'c' : 'r', numbers.at(count("type", 0, 6)), "_le"));
    segment.item_bytes = count("size", 1, 1 << 30);
    segment.header_bytes = count("strt", meta_header_bytes, 1 << 30);
    segment.data_bytes = count("bytes", 0, 0x1p62);
    segment.change.sample_rate =
        require_positive("rx_rate", number_named(header, "rx_rate").value_or(0));
    segment.change.time = parse_rx_time(value("rx_time"));
    const pmt::pmt_t extras = dictionary_in(
        bytes_at(file, offset + meta_header_bytes,
                 std::min(segment.header_bytes - meta_header_bytes, most_extra_bytes)));
    segment.change.frequency_hz = number_named(extras, "rx_freq").value_or(unknown);
    return segment;
}

} // namespace

std::optional<recording_layout> open_if_file_meta(const std::string& path,
                                                  const recording_options& options)
{
    const bool detached = fs::is_regular_file(path + ".hdr");
    const input_file headers(detached ? path + ".hdr" : path);
    std::optional<meta_segment> segment = read_meta_segment(headers, 0);
    if (!segment)
        return std::nullopt;
    const sample_format format = segment->format;
    const int width = sample_bytes(format);
    // An item may be a vector of channels, or one channel of a stream that interleaves them.
    const auto channels = static_cast<int>(require_range(
        "the number of channels",
        std::max<std::uint64_t>(segment->item_bytes / width, options.channels), 1, max_channels));
    const std::uint64_t size = whole_file(path).size;

    recording_layout layout = plain_layout({ path, 0, 0 }, format, channels);
    layout.format = "File Meta Sink";
    layout.files.push_back(headers.path());
    std::vector<stretch>& stretches = layout.groups[0].stretches;
    const auto shared_path = stretches[0].path;
    for (std::uint64_t header_at = 0, data_at = 0; segment;) {
        header_at += segment->header_bytes;
        data_at = std::min(detached ? data_at : header_at, size);
        std::uint64_t bytes = std::min(segment->data_bytes, size - data_at);
        header_at += detached ? 0 : bytes;
        std::optional<meta_segment> next = read_meta_segment(headers, header_at);
        if (!next && segment->data_bytes == 0) // the sink was not closed
            bytes = size - data_at;
        else if (!next && (bytes < segment->data_bytes || data_at + bytes < size))
            layout.warnings.push_back(path + " is truncated or damaged; what follows was cut");
        if (next && bytes % (std::uint64_t{ 1 } * channels * width) != 0)
            refuse("has a header in the middle of a sample of ", channels, " channels");
        if (layout.samples > stretches.back().sample_start) {
            stretches.emplace_back();
            layout.captures.emplace_back();
        }
        stretches.back() = { layout.samples, shared_path, data_at };
        layout.captures.back() = segment->change;
        layout.captures.back().sample_start = layout.samples;
        layout.samples += bytes / width / channels;
        data_at += bytes;
        segment = std::move(next);
    }
    return layout;
}

} // namespace gr::subspace
