// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/array/calibration.h>

#include <string>
#include <string_view>

namespace gr::subspace {

//! Reads our JSON, or a gr-doa antenna file or phase file. Throws std::invalid_argument for bad
//! content and std::system_error if the file cannot be read.
calibration load_calibration(const std::string& path);

//! The same, but it also throws if the file is for another number of channels.
calibration load_calibration_for(const std::string& path, int channels);
calibration parse_calibration(std::string_view content);

//! Writes JSON, atomically.
void save_calibration(const calibration& measured, const std::string& path, bool overwrite = false);

} // namespace gr::subspace
