// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "recording_layout.h"

namespace gr::subspace {

//! A NumPy array of [channels, samples], in either memory order.
recording_layout open_npy(const std::string& path);

} // namespace gr::subspace
