// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <pybind11/stl/filesystem.h>

#include <optional>

namespace gr::subspace::python {

//! Takes a str or a pathlib.Path.
using file_path = std::filesystem::path;

} // namespace gr::subspace::python
