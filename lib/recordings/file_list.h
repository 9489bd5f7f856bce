// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "io/files.h"
#include "io/sample_format.h"

#include <vector>

//! \file
//! From what users name to the files of one take, in the order of their channels.

namespace gr::subspace {

enum class file_kind {
    other,
    sigmf_meta,
    sigmf_data,
    sigmf_archive,
    npy,
    npz,
    mat,
    sound,
    iqf,
    raw
};

//! By its name.
file_kind kind_of(const fs::path& path);
std::optional<sample_format> raw_format_of(const fs::path& path);

//! As people order names: whatever their case, and with 2 before 10.
bool comes_before(const std::string& a, const std::string& b);

//! The files that a folder, a SigMF stem or the prefix of `.iqf` files stands for. With
//! `any_name`, a folder that holds no known kind stands for all its files.
std::vector<std::string> files_meant(const std::string& path, bool any_name);

//! Whether a shell could have listed them so.
bool are_alphabetical(const std::vector<std::string>& paths);

//! Throws if the numbers in these channels' names repeat, or leave one out.
void require_one_whole_take(const std::vector<std::string>& names);

//! Throws if the `.iqf` files have several prefixes.
void require_one_run(const std::vector<std::string>& paths);

} // namespace gr::subspace
