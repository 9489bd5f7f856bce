// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <pybind11/stl/filesystem.h>

#include <cmath>
#include <optional>

namespace gr::subspace::python {

//! Takes a str or a pathlib.Path.
using file_path = std::filesystem::path;

inline std::optional<double> if_known(double value)
{
    return std::isnan(value) ? std::nullopt : std::optional(value);
}

} // namespace gr::subspace::python
