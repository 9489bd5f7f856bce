// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "stored_array.h"

namespace gr::subspace {

recording_layout open_npy(const std::string& path, const recording_options& options);
recording_layout open_npz(const std::string& path, const recording_options& options);

} // namespace gr::subspace
