// SPDX-License-Identifier: GPL-3.0-or-later
#include "recording_layout.h"

#include "capture_follower.h"

#include <algorithm>
#include <set>

namespace gr::subspace {

int recording_layout::channels() const
{
    int total = 0;
    for (const channel_group& group : groups)
        total += group.channels;
    return total;
}

void recording_layout::count_samples(std::uint64_t bytes, int snapshot_bytes)
{
    samples = bytes / snapshot_bytes;
    if (bytes % snapshot_bytes != 0)
        warnings.push_back(text(name, " is truncated: ", bytes % snapshot_bytes,
                                " bytes of an incomplete sample were cut from its end"));
}

recording_layout plain_layout(const byte_range& data, const sample_format& format, int channels)
{
    recording_layout layout;
    layout.name = data.path;
    layout.groups = {
        { format, channels, { { 0, std::make_shared<std::string>(data.path), data.offset } } }
    };
    layout.captures.resize(1);
    layout.files = { data.path };
    layout.count_samples(data.size, channels * sample_bytes(format));
    return layout;
}

namespace {

void require_same_receiver(const recording_layout& first, const recording_layout& other)
{
    const auto require_same = [&](const char* what, double ours, double theirs) {
        if (std::abs(ours - theirs) > 1e-6 * std::abs(ours))
            refuse(first.name, " has ", what, " ", ours, " and ", other.name, " has ", theirs,
                   ", so they are not channels of one array");
    };
    require_same("sample rate", first.captures[0].sample_rate, other.captures[0].sample_rate);
    require_same("frequency", first.captures[0].frequency_hz, other.captures[0].frequency_hz);
}

template <class Item>
void move_to_end(std::vector<Item>& from, std::vector<Item>& to)
{
    std::move(from.begin(), from.end(), std::back_inserter(to));
}

//! Appends the items that lie in `range`, with its start moved to `new_start`.
template <class Item>
void copy_within(const std::vector<Item>& from, std::uint64_t Item::*position, kept_range range,
                 std::uint64_t new_start, std::vector<Item>& to)
{
    auto item = std::partition_point(from.begin(), from.end(),
                                     [&](const Item& i) { return i.*position < range.start; });
    for (; item != from.end() && (*item).*position < range.end; ++item)
        to.emplace_back(*item).*position += new_start - range.start;
}

void keep_stretches(channel_group& group, const std::vector<kept_range>& kept)
{
    std::vector<stretch> stretches;
    std::uint64_t total = 0;
    for (const auto [start, end] : kept) {
        stretch first = *--std::partition_point(
            group.stretches.begin(), group.stretches.end(),
            [start = start](const stretch& s) { return s.sample_start <= start; });
        first.byte_offset +=
            (start - first.sample_start) * group.channels * sample_bytes(group.format);
        first.sample_start = total;
        stretches.push_back(first);
        copy_within(group.stretches, &stretch::sample_start, { start + 1, end }, total + 1,
                    stretches);
        total += end - start;
    }
    group.stretches = std::move(stretches);
}

//! By how many samples `part` began after `first`, as far as their metadata can tell.
double later_by(const recording_layout& first, const recording_layout& part)
{
    if (first.global_index && part.global_index && first.global_index != part.global_index)
        return static_cast<double>(
            static_cast<std::int64_t>(*part.global_index - *first.global_index));
    const capture &ours = first.captures[0], &theirs = part.captures[0];
    const double lead_s = ours.time && theirs.time ? theirs.time->since(*ours.time) : 0;
    if (std::abs(lead_s) < 0.999 * std::max(first.time_resolution_s, part.time_resolution_s) ||
        lead_s == 0)
        return 0;
    if (std::isnan(ours.sample_rate))
        refuse(part.name, " starts ", lead_s, " s after ", first.name,
               ": give --rate to line them ",
               "up, or --ignore-times if they begin at the same sample");
    return std::round(lead_s * ours.sample_rate);
}

void begin_together(std::vector<recording_layout>& parts)
{
    std::vector<double> starts;
    starts.reserve(parts.size());
    for (const recording_layout& part : parts)
        starts.push_back(later_by(parts[0], part));
    const auto latest = std::max_element(starts.begin(), starts.end());
    const std::string& last = parts[latest - starts.begin()].name;
    for (std::size_t i = 0; i < parts.size(); ++i) {
        recording_layout& part = parts[i];
        const double early = *latest - starts[i];
        if (early == 0)
            continue;
        if (early >= static_cast<double>(part.samples))
            refuse(part.name, " ends before ", last, " starts, so they are two takes: give one at ",
                   "a time, or --ignore-times if they begin at the same sample");
        keep_only(part, { { static_cast<std::uint64_t>(early), part.samples } }, "");
        part.warnings.push_back(text(part.name, " starts ", early, " samples before ", last,
                                     ", and they were cut; --ignore-times keeps them"));
    }
}

} // namespace

void keep_only(recording_layout& layout, const std::vector<kept_range>& kept,
               const std::string& gap)
{
    for (channel_group& group : layout.groups)
        keep_stretches(group, kept);
    capture_follower follower(layout.captures);
    std::vector<capture> captures;
    std::vector<stored_tag> tags;
    std::vector<std::uint64_t> calibration_starts;
    const std::set calibrations(layout.calibration_starts.begin(), layout.calibration_starts.end());
    std::uint64_t total = 0;
    for (const auto [start, end] : kept) {
        capture& first = captures.emplace_back(follower.at(start));
        first.sample_start = total;
        first.gap = total > 0 ? gap : "";
        copy_within(layout.captures, &capture::sample_start, { start + 1, end }, total + 1,
                    captures);
        copy_within(layout.tags, &stored_tag::offset, { start, end }, total, tags);
        const capture& holding = *--std::partition_point(
            layout.captures.begin(), layout.captures.end(),
            [start = start](const capture& c) { return c.sample_start <= start; });
        for (auto c = calibrations.lower_bound(holding.sample_start);
             c != calibrations.end() && *c < end; ++c)
            calibration_starts.push_back(std::max(*c, start) - start + total);
        total += end - start;
    }
    layout.captures = std::move(captures);
    layout.tags = std::move(tags);
    layout.calibration_starts = std::move(calibration_starts);
    layout.samples = total;
    if (layout.global_index)
        *layout.global_index += kept.front().start;
}

bool order_by_channel_index(std::vector<recording_layout>& parts)
{
    std::set<std::uint64_t> seen;
    for (const recording_layout& part : parts)
        if (!part.channel_index || !seen.insert(*part.channel_index).second)
            return false;
    std::sort(parts.begin(), parts.end(),
              [](const auto& a, const auto& b) { return a.channel_index < b.channel_index; });
    return true;
}

recording_layout side_by_side(std::vector<recording_layout> parts, const recording_options& options)
{
    for (recording_layout& part : parts) {
        require_same_receiver(parts[0], part);
        if (std::isnan(part.captures[0].sample_rate))
            part.captures[0].sample_rate = options.sample_rate;
    }
    if (!options.ignore_times)
        begin_together(parts);
    recording_layout whole = std::move(parts.front());
    std::uint64_t longest = whole.samples;
    std::string shortest = whole.name;
    for (auto part = parts.begin() + 1; part != parts.end(); ++part) {
        longest = std::max(longest, part->samples);
        if (part->samples < whole.samples)
            std::tie(whole.samples, shortest) = std::pair(part->samples, part->name);
        move_to_end(part->groups, whole.groups);
        move_to_end(part->positions_m, whole.positions_m);
        move_to_end(part->warnings, whole.warnings);
        move_to_end(part->files, whole.files);
        move_to_end(part->checksums, whole.checksums);
        move_to_end(part->unpacked, whole.unpacked);
    }
    if (longest > whole.samples)
        whole.warnings.push_back(text(shortest, " ends after ", whole.samples, " samples, so ",
                                      longest - whole.samples, " were cut from longer channels"));
    if (static_cast<int>(whole.positions_m.size()) != whole.channels())
        whole.positions_m.clear();
    return whole;
}

} // namespace gr::subspace
