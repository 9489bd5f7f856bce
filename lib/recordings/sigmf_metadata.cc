// SPDX-License-Identifier: GPL-3.0-or-later
#include "sigmf_metadata.h"

#include <algorithm>
#include <utility>

namespace gr::subspace {

namespace {

const input_json& list_or_none(const input_json& object, const char* key)
{
    static const input_json none = input_json::array();
    const input_json* list = find_member(object, key, input_json::value_t::array);
    return list ? *list : none;
}

//! Turns capture segments, in order, into the layout's stretches and captures.
class capture_reader
{
public:
    capture_reader(recording_layout& layout, const byte_range& data, double sample_rate)
        : d_layout(layout), d_group(layout.groups[0]), d_data(data),
          d_snapshot_bytes(d_group.channels * sample_bytes(d_group.format))
    {
        layout.captures[0].sample_rate = sample_rate;
    }

    //! False if the data ends before this segment.
    bool add(const input_json& segment, std::uint64_t start)
    {
        if (start < d_start)
            refuse("its captures are not sorted by core:sample_start");
        if (start > (d_data.size - d_header_bytes) / d_snapshot_bytes)
            return false;
        d_header_bytes += std::min(find_count(segment, "core:header_bytes").value_or(0),
                                   d_data.size - d_header_bytes - start * d_snapshot_bytes);
        const double phase_deg = find_number(segment, "spatial:phase_offset").value_or(0);
        const stretch next{ start, d_group.stretches[0].path,
                            d_data.offset + d_header_bytes + start * d_snapshot_bytes,
                            sample(std::polar(1.0, -phase_deg * radians_per_degree)) };
        if (start > d_start) {
            d_group.stretches.emplace_back();
            d_layout.captures.push_back({ start });
        }
        d_group.stretches.back() = next;
        d_start = start;
        describe(segment, d_layout.captures.back());
        if (find_member(segment, "spatial:calibration", input_json::value_t::object))
            d_layout.calibration_starts.push_back(start);
        return true;
    }

    void finish() { d_layout.count_samples(d_data.size - d_header_bytes, d_snapshot_bytes); }

private:
    void describe(const input_json& segment, capture& now)
    {
        now.frequency_hz = find_number(segment, "core:frequency").value_or(unknown);
        if (const auto rate = find_number(segment, "subspace:sample_rate"); rate && rate != d_rate)
            now.sample_rate = require_positive("subspace:sample_rate", *rate);
        now.gap = find_text(segment, "subspace:gap").value_or("");

        // Where it is absent, the global index is the sample's own.
        const auto index = find_count(segment, "core:global_index");
        if (now.sample_start == 0)
            d_layout.global_index = index;
        if (index && now.sample_start > 0 && *index - now.sample_start != d_index_lead)
            now.gap = "core:global_index jumps";
        const double lost = static_cast<double>(
            static_cast<std::int64_t>(index ? *index - now.sample_start - d_index_lead : 0));
        d_index_lead = index ? *index - now.sample_start : d_index_lead;
        follow_clock(segment, now, lost);
    }

    //! A time that merely rounds the one that the sample count gives is left out: it is no gap.
    void follow_clock(const input_json& segment, capture& now, double lost)
    {
        std::optional<timestamp> expected;
        if (d_clock && !std::isnan(d_rate))
            expected = d_clock->after(
                (static_cast<double>(now.sample_start - d_clock_start) + lost) / d_rate);
        double resolution_s = 0;
        if (const auto datetime = find_text(segment, "core:datetime"))
            try {
                now.time = timestamp::parse(*datetime, &resolution_s);
            } catch (const std::invalid_argument& error) {
                if (!std::exchange(d_warned_of_time, true))
                    d_layout.warnings.push_back(
                        text(d_layout.name, ": ", error.what(), ", so it is ignored"));
            }
        if (now.sample_start == 0)
            d_layout.time_resolution_s = resolution_s;
        if (expected) {
            const double lead = now.time ? expected->since(*now.time) : 0;
            const double slack = 0.5 / d_rate;
            if (lead > -resolution_s / 2 - slack && lead < resolution_s * 0.999 + slack)
                now.time = lost != 0 ? expected : std::nullopt;
            else if (now.gap.empty())
                now.gap = "core:datetime jumps";
        }
        if (now.time || expected)
            std::tie(d_clock, d_clock_start) =
                std::pair(now.time ? now.time : expected, now.sample_start);
        if (!std::isnan(now.sample_rate))
            d_rate = now.sample_rate;
    }

    recording_layout& d_layout;
    channel_group& d_group;
    const byte_range& d_data;
    int d_snapshot_bytes;
    std::uint64_t d_start = 0;
    std::uint64_t d_header_bytes = 0;
    std::uint64_t d_index_lead = 0;
    std::optional<timestamp> d_clock;
    std::uint64_t d_clock_start = 0;
    double d_rate = unknown;
    bool d_warned_of_time = false;
};

void read_annotations(const input_json& annotations, std::uint64_t first_index,
                      recording_layout& layout)
{
    std::uint64_t last_described = 0;
    for (const input_json& annotation : annotations) {
        const std::uint64_t start = find_count(annotation, "core:sample_start").value_or(0);
        if (start < first_index)
            continue;
        last_described =
            std::max(last_described,
                     start - first_index + find_count(annotation, "core:sample_count").value_or(0));
        const auto key = find_text(annotation, "subspace:tag");
        const auto value = find_text(annotation, "subspace:value");
        if (key && value)
            layout.tags.push_back({ start - first_index, *key, *value });
    }
    std::stable_sort(layout.tags.begin(), layout.tags.end(),
                     [](const auto& a, const auto& b) { return a.offset < b.offset; });
    if (last_described > layout.samples)
        layout.warnings.push_back(text(layout.name, " may be truncated: it has ", layout.samples,
                                       " samples, but is annotated up to ", last_described));
}

} // namespace

const input_json& sigmf_global(const input_json& metadata)
{
    const input_json* global = find_member(metadata, "global", input_json::value_t::object);
    if (!global)
        refuse("has no \"global\" object, so it is not SigMF metadata");
    return *global;
}

std::string unsupported_extension(const input_json& scope)
{
    const auto extensions = scope.find("core:extensions");
    if (extensions == scope.end() || !extensions->is_array()) // drafts of SigMF had an object
        return "";
    for (const input_json& extension : *extensions) {
        const std::string name = find_text(extension, "name").value_or("");
        const auto* optional = find_member(extension, "optional", input_json::value_t::boolean);
        if (optional && !optional->get<bool>() && name != "spatial" && name != "subspace")
            return "requires the extension " + quote(name) + ", which is not supported";
    }
    return "";
}

void read_element_geometry(const input_json& scope, std::uint64_t first_channel,
                           recording_layout& layout)
{
    const input_json& elements = list_or_none(scope, "spatial:element_geometry");
    const std::size_t channels = layout.channels();
    if (elements.empty())
        return;
    if (elements.size() == channels)
        first_channel = 0;
    if (first_channel + channels > elements.size()) {
        layout.warnings.push_back(text(layout.name, ": spatial:element_geometry has ",
                                       elements.size(), " elements, too few for its ", channels,
                                       " channels, so it is ignored"));
        return;
    }
    std::vector<Eigen::Vector3d> positions;
    for (std::size_t c = first_channel; c < first_channel + channels; ++c) {
        const input_json& point = list_or_none(elements[c], "point");
        if (point.empty()) {
            layout.warnings.push_back(
                text(layout.name, ": the position of element ", c, " is unknown"));
            return;
        }
        if (point.size() != 3 ||
            !std::all_of(point.begin(), point.end(), [](const auto& x) { return x.is_number(); }))
            refuse("the point of element ", c, " in spatial:element_geometry is not 3 numbers");
        positions.emplace_back(point[0].get<double>(), point[1].get<double>(),
                               point[2].get<double>());
    }
    layout.positions_m = std::move(positions);
}

recording_layout sigmf_layout(const input_json& metadata, const byte_range& file,
                              const std::string& name)
{
    const input_json& global = sigmf_global(metadata);
    const auto datatype = find_text(global, "core:datatype");
    if (!datatype)
        refuse("has no core:datatype");
    const auto channels = require_range(
        "core:num_channels", find_count(global, "core:num_channels").value_or(1), 1, max_channels);
    const auto rate = find_number(global, "core:sample_rate");

    byte_range data = file;
    data.size -= std::min(data.size, find_count(global, "core:trailing_bytes").value_or(0));
    recording_layout layout = plain_layout({ data.path, data.offset, 0 }, parse_datatype(*datatype),
                                           static_cast<int>(channels));
    layout.name = name;
    layout.format = "SigMF";

    // Indices count from core:offset, though some writers count from 0 regardless.
    const input_json& segments = list_or_none(metadata, "captures");
    const auto start_of = [](const input_json& segment) {
        return find_count(segment, "core:sample_start").value_or(0);
    };
    std::uint64_t first_index = find_count(global, "core:offset").value_or(0);
    if (!segments.empty() && start_of(segments[0]) < first_index)
        first_index = 0;

    capture_reader captures(layout, data,
                            rate ? require_positive("core:sample_rate", *rate) : unknown);
    layout.channel_index = find_count(global, "spatial:channel_index");
    if (const auto sha512 = find_text(global, "core:sha512"))
        layout.checksums.push_back({ name, file.path, file.offset, file.size, *sha512 });
    const std::uint64_t first_channel = layout.channel_index.value_or(0);
    read_element_geometry(global, first_channel, layout);
    for (const input_json& segment : segments) {
        if (start_of(segment) < first_index)
            refuse("its captures are not sorted by core:sample_start");
        if (!captures.add(segment, start_of(segment) - first_index)) {
            layout.warnings.push_back(text(name, " is truncated: the captures from sample ",
                                           start_of(segment), " on were cut"));
            break;
        }
        // A calibration capture that comes first may lack the geometry.
        if (&segment == &segments[0] || (layout.positions_m.empty() && layout.warnings.empty()))
            read_element_geometry(segment, first_channel, layout);
    }
    captures.finish();
    read_annotations(list_or_none(metadata, "annotations"), first_index, layout);
    return layout;
}

} // namespace gr::subspace
