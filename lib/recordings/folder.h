// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "io/files.h"

#include <map>
#include <memory>
#include <optional>
#include <vector>

namespace gr::subspace {

//! The files that a recording may name: those under a directory, or the members of an archive.
class folder
{
public:
    explicit folder(fs::path directory) : d_root(std::move(directory)) {}

    //! Lists a tar or zip file. A plain tar's members are read where they lie, and any others are
    //! unpacked into a scratch file.
    static folder of_archive(const std::string& path, std::vector<std::string>& warnings);

    //! Must be kept while the members are read. May be null.
    std::shared_ptr<const scratch_file> unpacked() const { return d_unpacked; }

    //! The extension may be in either case.
    std::optional<byte_range> find(const fs::path& name) const;

    //! The name of a file that `referrer` names. Throws if it leads out of the referrer's folder.
    fs::path resolve(const fs::path& referrer, const std::string& name) const;

    //! Of an archive, without hidden files.
    std::vector<fs::path> members_ending(const std::string& extension) const;
    std::string display_name(const fs::path& name) const { return d_root / name; }

private:
    fs::path d_root;
    std::optional<std::map<std::string, byte_range>> d_members;
    std::shared_ptr<scratch_file> d_unpacked;
};

//! In lower case, with its dot.
std::string extension_of(const fs::path& path);

//! Such as the "._" twin that macOS adds to each file.
bool is_hidden(const fs::path& path);

} // namespace gr::subspace
