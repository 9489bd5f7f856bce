// SPDX-License-Identifier: GPL-3.0-or-later
#include "folder.h"

#include <gnuradio/subspace/interruption.h>

#include <archive.h>
#include <archive_entry.h>
#include <boost/algorithm/string/case_conv.hpp>

#include <algorithm>

namespace gr::subspace {

namespace {

//! Appends the current member to the scratch file, and returns how many bytes it had.
std::uint64_t unpack_member(archive* from, scratch_file& to, std::uint64_t offset, bool& damaged)
{
    std::vector<char> piece(256 << 10);
    for (std::uint64_t done = 0;;) {
        check_interruption();
        const la_ssize_t got = archive_read_data(from, piece.data(), piece.size());
        damaged = got < 0;
        if (got <= 0)
            return done;
        to.write(offset + done, { piece.data(), static_cast<std::size_t>(got) });
        done += got;
    }
}

} // namespace

std::string extension_of(const fs::path& path)
{
    return boost::to_lower_copy(path.extension().string());
}

bool is_hidden(const fs::path& path) { return path.filename().string().rfind('.', 0) == 0; }

folder folder::of_archive(const std::string& path, std::vector<std::string>& warnings)
{
    constexpr std::size_t max_members = 100'000;
    const std::uint64_t file_size = whole_file(path).size;
    const std::unique_ptr<archive, int (*)(archive*)> packed(archive_read_new(), archive_read_free);
    for (const auto support : { archive_read_support_format_tar, archive_read_support_format_zip,
                                archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                                archive_read_support_filter_xz, archive_read_support_filter_zstd })
        support(packed.get());
    if (archive_read_open_filename(packed.get(), path.c_str(), 64 << 10) != ARCHIVE_OK)
        refuse("is neither a tar file, plain or compressed, nor a zip file");

    folder listed(path);
    auto& members = listed.d_members.emplace();
    std::uint64_t unpacked_bytes = 0;
    bool damaged = false;
    archive_entry* entry = nullptr;
    for (int status = 0;
         !damaged && (status = archive_read_next_header(packed.get(), &entry)) != ARCHIVE_EOF;) {
        damaged = status < ARCHIVE_WARN;
        const char* name = damaged ? nullptr : archive_entry_pathname(entry);
        if (!name || archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry))
            continue;
        if (members.size() == max_members)
            refuse("has more members than the limit of ", max_members);
        byte_range& member = members[fs::path(name).lexically_normal()];
        if (archive_filter_code(packed.get(), 0) == ARCHIVE_FILTER_NONE &&
            (archive_format(packed.get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR &&
            archive_entry_sparse_count(entry) == 0) {
            const auto offset =
                std::min<std::uint64_t>(archive_filter_bytes(packed.get(), 0), file_size);
            const auto size = static_cast<std::uint64_t>(archive_entry_size(entry));
            member = { path, offset, std::min(size, file_size - offset) };
            damaged = member.size < size;
        } else {
            if (!listed.d_unpacked)
                listed.d_unpacked = std::make_shared<scratch_file>();
            member = { listed.d_unpacked->path(), unpacked_bytes,
                       unpack_member(packed.get(), *listed.d_unpacked, unpacked_bytes, damaged) };
            unpacked_bytes += member.size;
        }
    }
    if (damaged)
        warnings.push_back(path + " is truncated or damaged; what follows was cut");
    return listed;
}

std::optional<byte_range> folder::find(const fs::path& name) const
{
    const std::string capitals = boost::to_upper_copy(name.extension().string());
    for (const fs::path& spelt : { name, fs::path(name).replace_extension(capitals) }) {
        if (!d_members && fs::exists(d_root / spelt))
            return whole_file(d_root / spelt);
        if (d_members && d_members->count(spelt.lexically_normal()))
            return d_members->at(spelt.lexically_normal());
    }
    return std::nullopt;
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
    if (d_members)
        for (const auto& member : *d_members)
            if (extension_of(member.first) == extension && !is_hidden(member.first))
                names.emplace_back(member.first);
    return names;
}

} // namespace gr::subspace
