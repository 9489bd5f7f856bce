// SPDX-License-Identifier: GPL-3.0-or-later
#include "recording_layout.h"

#include <algorithm>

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

} // namespace

recording_layout side_by_side(std::vector<recording_layout> parts)
{
    recording_layout whole = std::move(parts.front());
    std::uint64_t longest = whole.samples;
    std::string shortest = whole.name;
    for (auto part = parts.begin() + 1; part != parts.end(); ++part) {
        require_same_receiver(whole, *part);
        longest = std::max(longest, part->samples);
        if (part->samples < whole.samples)
            std::tie(whole.samples, shortest) = std::pair(part->samples, part->name);
        move_to_end(part->groups, whole.groups);
        move_to_end(part->positions_m, whole.positions_m);
        move_to_end(part->warnings, whole.warnings);
    }
    if (longest > whole.samples)
        whole.warnings.push_back(text(shortest, " ends after ", whole.samples, " samples, so ",
                                      longest - whole.samples, " were cut from longer channels"));
    if (static_cast<int>(whole.positions_m.size()) != whole.channels())
        whole.positions_m.clear();
    return whole;
}

} // namespace gr::subspace
