// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "folder.h"
#include "recording_layout.h"

namespace gr::subspace {

//! From a meta file or a collection; its content tells which.
recording_layout open_sigmf(const folder& files, const fs::path& name,
                            const recording_options& options);

recording_layout open_sigmf_archive(const std::string& path, const recording_options& options);

//! A path without its SigMF extension, if it has one.
std::string sigmf_stem(const fs::path& path);

} // namespace gr::subspace
