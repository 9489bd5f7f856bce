// SPDX-License-Identifier: GPL-3.0-or-later
#include "sigmf.h"

#include "sigmf_metadata.h"

#include <algorithm>

namespace gr::subspace {

namespace {

struct sigmf_member {
    recording_layout layout;
    std::optional<std::uint64_t> channel_index;
};

input_json read_metadata(const folder& files, const fs::path& name)
{
    const auto file = files.find(name);
    if (!file)
        refuse("this metadata file is missing");
    return parse_json(read_document(*file));
}

byte_range find_dataset(const folder& files, const fs::path& name, const input_json& global,
                        bool named_by_collection)
{
    const std::string extension = unsupported_extension(global);
    const auto dataset = find_text(global, "core:dataset");
    const std::string data_name = dataset.value_or(sigmf_stem(name.filename()) + ".sigmf-data");
    // The user chose this file and so its twin, which may be a link to anywhere.
    const auto data = files.find(dataset || named_by_collection ? files.resolve(name, data_name)
                                                                : name.parent_path() / data_name);
    if (!data) {
        const auto* only = find_member(global, "core:metadata_only", input_json::value_t::boolean);
        refuse(only && only->get<bool>() ? "is metadata only, with no data file"
                                         : "its data file " + quote(data_name) + " is missing",
               extension.empty() ? "" : ", and it ", extension);
    }
    if (!extension.empty())
        refuse(extension);
    return *data;
}

sigmf_member open_member(const folder& files, const fs::path& name)
{
    return naming_file(printable(name.string()), [&] {
        const input_json metadata = read_metadata(files, name);
        const input_json& global = sigmf_global(metadata);
        return sigmf_member{ sigmf_layout(metadata, find_dataset(files, name, global, true),
                                          printable(files.display_name(name))),
                             find_count(global, "spatial:channel_index") };
    });
}

//! Sorts by spatial:channel_index, if each member has one of its own.
bool order_by_channel_index(std::vector<sigmf_member>& members)
{
    std::map<std::uint64_t, sigmf_member*> by_index;
    for (sigmf_member& member : members)
        if (!member.channel_index || !by_index.emplace(*member.channel_index, &member).second)
            return false;
    std::sort(members.begin(), members.end(),
              [](const auto& a, const auto& b) { return a.channel_index < b.channel_index; });
    return true;
}

recording_layout join_members(std::vector<sigmf_member> members)
{
    std::vector<recording_layout> parts;
    parts.reserve(members.size());
    for (sigmf_member& member : members)
        parts.push_back(std::move(member.layout));
    return side_by_side(std::move(parts));
}

recording_layout open_collection(const folder& files, const fs::path& name,
                                 const input_json& collection)
{
    if (const std::string extension = unsupported_extension(collection); !extension.empty())
        refuse(extension);
    const auto* streams = find_member(collection, "core:streams", input_json::value_t::array);
    require_range("the number of core:streams", streams ? streams->size() : 0, 1, max_channels);
    std::vector<sigmf_member> members;
    for (const input_json& stream : *streams) {
        const bool is_pair = stream.is_array() && !stream.empty() && stream[0].is_string();
        const std::string given =
            is_pair ? stream[0].get<std::string>() : find_text(stream, "name").value_or("");
        files.resolve(name, given);
        members.push_back(
            open_member(files, files.resolve(name, sigmf_stem(given) + ".sigmf-meta")));
        if (members.size() > 1) { // only the first one's are used
            members.back().layout.tags.clear();
            members.back().layout.tags.shrink_to_fit();
        }
    }
    order_by_channel_index(members);
    recording_layout layout = join_members(std::move(members));
    layout.format = "SigMF collection";
    if (layout.positions_m.empty())
        read_element_geometry(collection, 0, layout);
    return layout;
}

} // namespace

std::string sigmf_stem(const fs::path& path)
{
    const fs::path extension = path.extension();
    return extension == ".sigmf-meta" || extension == ".sigmf-data"
               ? fs::path(path).replace_extension()
               : path;
}

recording_layout open_sigmf(const folder& files, const fs::path& name)
{
    const input_json metadata = read_metadata(files, name);
    if (const auto* collection = find_member(metadata, "collection", input_json::value_t::object))
        return naming_file("this collection",
                           [&] { return open_collection(files, name, *collection); });
    return sigmf_layout(metadata, find_dataset(files, name, sigmf_global(metadata), false),
                        files.display_name(name));
}

recording_layout open_sigmf_archive(const std::string& path)
{
    std::vector<std::string> warnings;
    const folder files = folder::of_archive(path, warnings);
    const auto collections = files.members_ending(".sigmf-collection");
    const auto recordings = files.members_ending(".sigmf-meta");
    if (recordings.empty())
        refuse("holds no .sigmf-meta file", warnings.empty() ? "" : "; it is truncated");
    require_range("the number of its collections", collections.size(), 0, 1);
    require_range("the number of its recordings", recordings.size(), 1, max_channels);

    recording_layout layout;
    if (collections.empty()) {
        std::vector<sigmf_member> members;
        members.reserve(recordings.size());
        for (const fs::path& name : recordings)
            members.push_back(open_member(files, name));
        if (members.size() > 1 && !order_by_channel_index(members))
            refuse("holds ", members.size(), " recordings, and neither a collection nor ",
                   "spatial:channel_index says which channel each is");
        layout = join_members(std::move(members));
    } else {
        layout = open_sigmf(files, collections[0]);
    }
    layout.format = "SigMF archive";
    layout.warnings.insert(layout.warnings.begin(), warnings.begin(), warnings.end());
    return layout;
}

} // namespace gr::subspace
