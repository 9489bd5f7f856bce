// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "recording_layout.h"

namespace gr::subspace {

//! Heimdall frames, from files that follow each other in time. Unusable frames are left out.
recording_layout open_iqf(const std::vector<std::string>& paths);

} // namespace gr::subspace
