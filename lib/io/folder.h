// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "files.h"

#include <map>
#include <optional>
#include <vector>

namespace gr::subspace {

//! The files that a recording may name: those under a directory, or the members of an archive.
class folder
{
public:
    explicit folder(fs::path directory) : d_root(std::move(directory)) {}

    //! The archive's members are read where they lie.
    folder(fs::path archive, std::map<std::string, byte_range> members)
        : d_root(std::move(archive)), d_members(std::move(members))
    {
    }

    //! Lists a tar file.
    static folder of_archive(const std::string& path, std::vector<std::string>& warnings);

    std::optional<byte_range> find(const fs::path& name) const;

    //! The name of a file that `referrer` names. Throws if it leads out of the referrer's folder.
    fs::path resolve(const fs::path& referrer, const std::string& name) const;

    std::vector<fs::path> members_ending(const std::string& extension) const;
    std::string display_name(const fs::path& name) const { return d_root / name; }

private:
    fs::path d_root;
    std::optional<std::map<std::string, byte_range>> d_members;
};

} // namespace gr::subspace
