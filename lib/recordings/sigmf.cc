// SPDX-License-Identifier: GPL-3.0-or-later
#include "sigmf.h"

#include "sigmf_metadata.h"

#include <algorithm>

namespace gr::subspace {

namespace {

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

recording_layout open_member(const folder& files, const fs::path& name, const input_json& metadata,
                             bool named_by_collection)
{
    recording_layout layout = sigmf_layout(
        metadata, find_dataset(files, name, sigmf_global(metadata), named_by_collection),
        printable(files.display_name(name)));
    layout.files.push_back(files.find(name)->path);
    return layout;
}

recording_layout open_member(const folder& files, const fs::path& name)
{
    return naming_file(printable(name.string()),
                       [&] { return open_member(files, name, read_metadata(files, name), true); });
}

//! Beside the collection, or in a folder of its own name; in an archive, anywhere.
fs::path find_stream(const folder& files, const fs::path& collection, const std::string& given)
{
    files.resolve(collection, given);
    const std::string stem = sigmf_stem(given);
    const fs::path beside = files.resolve(collection, stem + ".sigmf-meta");
    if (files.find(beside))
        return beside;
    const fs::path within = files.resolve(collection, stem + "/" + beside.filename().string());
    if (files.find(within))
        return within;
    std::vector<fs::path> found = files.members_ending(".sigmf-meta");
    found.erase(
        std::remove_if(found.begin(), found.end(),
                       [&](const fs::path& p) { return p.filename() != beside.filename(); }),
        found.end());
    return found.size() == 1 ? found[0] : beside;
}

recording_layout open_collection(const folder& files, const fs::path& name,
                                 const input_json& collection, const recording_options& options)
{
    if (const std::string extension = unsupported_extension(collection); !extension.empty())
        refuse(extension);
    const auto* streams = find_member(collection, "core:streams", input_json::value_t::array);
    require_range("the number of core:streams", streams ? streams->size() : 0, 1, max_channels);
    std::vector<recording_layout> members;
    for (const input_json& stream : *streams) {
        const bool is_pair = stream.is_array() && stream.size() == 2 && stream[0].is_string() &&
                             stream[1].is_string();
        const fs::path member = find_stream(files, name,
                                            is_pair ? stream[0].get<std::string>()
                                                    : find_text(stream, "name").value_or(""));
        recording_layout& part = members.emplace_back(open_member(files, member));
        const std::string hash =
            is_pair ? stream[1].get<std::string>() : find_text(stream, "hash").value_or("");
        if (const byte_range bytes = files.find(member).value(); !hash.empty())
            part.checksums.push_back(
                { "the metadata of " + part.name, bytes.path, bytes.offset, bytes.size, hash });
        if (members.size() > 1) // only the first one's are used
            part.tags = std::vector<stored_tag>();
    }
    order_by_channel_index(members);
    recording_layout layout = side_by_side(std::move(members), options);
    layout.files.push_back(files.find(name)->path);
    layout.format = "SigMF collection";
    if (layout.positions_m.empty())
        read_element_geometry(collection, 0, layout);
    return layout;
}

} // namespace

std::string sigmf_stem(const fs::path& path)
{
    const std::string extension = extension_of(path);
    return extension == ".sigmf-meta" || extension == ".sigmf-data"
               ? fs::path(path).replace_extension()
               : path;
}

recording_layout open_sigmf(const folder& files, const fs::path& name,
                            const recording_options& options)
{
    const input_json metadata = read_metadata(files, name);
    if (const auto* collection = find_member(metadata, "collection", input_json::value_t::object))
        return naming_file("this collection",
                           [&] { return open_collection(files, name, *collection, options); });
    return open_member(files, name, metadata, false);
}

recording_layout open_sigmf_archive(const std::string& path, const recording_options& options)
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
        std::vector<recording_layout> members;
        members.reserve(recordings.size());
        for (const fs::path& name : recordings)
            members.push_back(open_member(files, name));
        if (members.size() > 1 && !order_by_channel_index(members))
            refuse("holds ", members.size(), " recordings, and neither a collection nor ",
                   "spatial:channel_index says which channel each is");
        layout = side_by_side(std::move(members), options);
    } else {
        layout = open_sigmf(files, collections[0], options);
    }
    layout.format = "SigMF archive";
    layout.files = { path };
    layout.unpacked = { files.unpacked() };
    layout.warnings.insert(layout.warnings.begin(), warnings.begin(), warnings.end());
    return layout;
}

} // namespace gr::subspace
