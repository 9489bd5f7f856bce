// SPDX-License-Identifier: GPL-3.0-or-later
#include "folder.h"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <memory>

namespace gr::subspace {

folder folder::of_archive(const std::string& path, std::vector<std::string>& warnings)
{
    constexpr std::size_t max_members = 100'000;
    const std::uint64_t file_size = whole_file(path).size;
    const std::unique_ptr<archive, int (*)(archive*)> tar(archive_read_new(), archive_read_free);
    archive_read_support_format_tar(tar.get());
    if (archive_read_open_filename(tar.get(), path.c_str(), 512) != ARCHIVE_OK)
        refuse(
            "is not a plain tar file, as a SigMF archive must be; unpack it if it is compressed");

    std::map<std::string, byte_range> members;
    archive_entry* entry = nullptr;
    for (int status = 0; (status = archive_read_next_header(tar.get(), &entry)) != ARCHIVE_EOF;) {
        if (status < ARCHIVE_WARN) {
            warnings.push_back(path + " is truncated or damaged; what follows was cut");
            break;
        }
        const char* name = archive_entry_pathname(entry);
        if (!name || archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry))
            continue;
        if (archive_entry_sparse_count(entry) > 0)
            refuse("stores ", quote(name), " as a sparse file, which cannot be read in place");
        if (members.size() == max_members)
            refuse("has more members than the limit of ", max_members);
        const auto offset = std::min<std::uint64_t>(archive_filter_bytes(tar.get(), 0), file_size);
        const auto size = static_cast<std::uint64_t>(archive_entry_size(entry));
        members[fs::path(name).lexically_normal()] = { path, offset,
                                                       std::min(size, file_size - offset) };
        if (size > file_size - offset) {
            warnings.push_back(text(path, " is truncated: ", size - (file_size - offset),
                                    " bytes were cut from ", quote(name)));
            break;
        }
    }
    return { path, std::move(members) };
}

std::optional<byte_range> folder::find(const fs::path& name) const
{
    if (!d_members)
        return fs::exists(d_root / name) ? std::optional(whole_file(d_root / name)) : std::nullopt;
    const auto member = d_members->find(name.lexically_normal());
    return member == d_members->end() ? std::nullopt : std::optional(member->second);
}

fs::path folder::resolve(const fs::path& referrer, const std::string& name) const
{
    const fs::path relative(name);
    const auto climbs = [](const fs::path& way) {
        return std::find(way.begin(), way.end(), "..") != way.end();
    };
    const auto follows_link_out = [&] {
        const fs::path base = fs::absolute(d_root / referrer).parent_path();
        return climbs(fs::relative(base / relative, base));
    };
    if (name.empty() || name.size() > 1024 || name.find('\0') != std::string::npos)
        refuse("names ", quote(name), ", which is no file name");
    if (relative.is_absolute() || climbs(relative) || (!d_members && follows_link_out()))
        refuse("names ", quote(name), ", which reaches outside its folder");
    return referrer.parent_path() / relative;
}

std::vector<fs::path> folder::members_ending(const std::string& extension) const
{
    std::vector<fs::path> names;
    for (const auto& member : d_members.value()) {
        const fs::path name = member.first;
        // macOS adds a "._" twin of each file.
        if (name.extension() == extension && name.filename().string().rfind("._", 0) != 0)
            names.push_back(name);
    }
    return names;
}

} // namespace gr::subspace
