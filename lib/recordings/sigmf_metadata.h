// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "io/json.h"
#include "recording_layout.h"

namespace gr::subspace {

//! The layout of one SigMF recording, from its metadata and the size of its data.
recording_layout sigmf_layout(const input_json& metadata, const byte_range& data,
                              const std::string& name);

const input_json& sigmf_global(const input_json& metadata);

//! Why the extensions that `scope` declares keep us from reading it, or an empty string.
std::string unsupported_extension(const input_json& scope);

//! Gives the layout's channels their positions, if `scope` has `spatial:element_geometry`.
void read_element_geometry(const input_json& scope, std::uint64_t first_channel,
                           recording_layout& layout);

} // namespace gr::subspace
