// SPDX-License-Identifier: GPL-3.0-or-later
#include "sigmf_writer.h"

#include "files.h"

#include <algorithm>

namespace gr::subspace {

sigmf_writer::sigmf_writer(int channels, std::optional<antenna_array> array, bool metadata_only)
    : d_channels(channels), d_array(std::move(array)), d_metadata_only(metadata_only),
      d_captures(1), d_places(1)
{
}

void sigmf_writer::set_station(const station& from)
{
    d_station = from;
    d_places.back() = from.at(unknown);
}

void sigmf_writer::add_capture(const capture& change)
{
    const capture last = d_captures.back();
    const auto changes = [](double from, double to) { return !std::isnan(to) && to != from; };
    if (!change.time && change.gap.empty() && !changes(last.frequency_hz, change.frequency_hz) &&
        !changes(last.sample_rate, change.sample_rate))
        return;
    if (change.sample_start > last.sample_start)
        d_captures.push_back({ change.sample_start, last.frequency_hz, last.sample_rate });
    capture& now = d_captures.back();
    if (!std::isnan(change.frequency_hz))
        now.frequency_hz = change.frequency_hz;
    if (!std::isnan(change.sample_rate))
        now.sample_rate = change.sample_rate;
    if (change.time)
        now.time = change.time;
    if (!change.gap.empty())
        now.gap = change.gap;
    d_places.resize(d_captures.size());
    d_places.back() = d_station.at(now.time ? now.time->in_seconds() : unknown);
}

void sigmf_writer::add_annotation(output_json annotation)
{
    d_annotations.push_back(std::move(annotation));
}

output_json sigmf_writer::capture_json(const capture& segment, const output_json& geometry) const
{
    output_json json = { { "core:sample_start", segment.sample_start } };
    set_if_known(json, "core:frequency", segment.frequency_hz);
    if (segment.time)
        json["core:datetime"] = segment.time->datetime();
    if (!segment.gap.empty())
        json["subspace:gap"] = segment.gap;
    if (const place& where = d_places[&segment - d_captures.data()]; where.has_fix()) {
        json["core:geolocation"] = {
            { "type", "Point" }, { "coordinates", { where.longitude_deg, where.latitude_deg } }
        };
        set_if_known(json, "subspace:heading", where.heading_deg);
    }
    // No value carries over from one capture to the next.
    if (segment.sample_rate != d_captures[0].sample_rate ||
        (&segment != d_captures.data() && segment.sample_rate != (&segment - 1)->sample_rate))
        set_if_known(json, "subspace:sample_rate", segment.sample_rate);
    if (!geometry.empty())
        json["spatial:element_geometry"] = geometry;
    return json;
}

//! Empty if there is no array, or its size in metres is unknown.
output_json sigmf_writer::geometry_json() const
{
    output_json elements = output_json::array();
    if (!d_array)
        return elements;
    const double carrier =
        std::isnan(d_array->frequency_hz()) ? d_captures[0].frequency_hz : d_array->frequency_hz();
    const double metres = d_array->unit() == length_unit::metres ? 1 : speed_of_light / carrier;
    for (int i = 0; i < d_array->size() && std::isfinite(metres); ++i) {
        const Eigen::Vector3d point = d_array->positions().row(i) * metres;
        elements.push_back({ { "point", { point.x(), point.y(), point.z() } } });
    }
    return elements;
}

bool sigmf_writer::full() const
{
    const std::size_t capture_weight = 1 + d_station.placed() + (d_array ? d_channels / 2 : 0);
    return d_captures.size() * capture_weight + d_annotations.size() >= max_entries;
}

void sigmf_writer::save(const std::string& path)
{
    const auto extension = [](const char* name, const char* version) {
        return output_json{ { "name", name }, { "version", version }, { "optional", true } };
    };
    output_json global = { { "core:datatype", "cf32_le" },
                           { "core:version", "1.2.5" },
                           { "core:num_channels", d_channels },
                           { "core:recorder", "gr-subspace" } };
    set_if_known(global, "core:sample_rate", d_captures[0].sample_rate);
    if (d_station.placed())
        global["subspace:station"] = d_station.id();
    if (d_metadata_only)
        global["core:metadata_only"] = true;
    global["core:extensions"].push_back(extension("subspace", "1.0.0"));
    const output_json geometry = geometry_json();
    if (!geometry.empty()) {
        global["core:extensions"].push_back(extension("spatial", "1.1.0"));
        global["spatial:num_elements"] = d_channels;
        global["spatial:channel_index"] = 0;
    }

    output_json document = { { "global", std::move(global) } };
    for (const capture& segment : d_captures)
        document["captures"].push_back(capture_json(segment, geometry));
    std::stable_sort(d_annotations.begin(), d_annotations.end(), [](const auto& a, const auto& b) {
        return a["core:sample_start"] < b["core:sample_start"];
    });
    document["annotations"] = d_annotations;
    write_atomically(path, document_text(document));
}

} // namespace gr::subspace
