// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/array/antenna_array.h>

#include <string>

namespace gr::subspace {

//! Reads antenna positions from CSV as a spreadsheet saves it: a row per antenna, with x, y and
//! perhaps z. They are in metres unless the header says mm, cm or wavelengths. Throws
//! std::invalid_argument, naming the line, or std::system_error.
antenna_array read_geometry(const std::string& path, double frequency_hz = unknown);

} // namespace gr::subspace
