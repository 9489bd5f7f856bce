// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "sensing.h"

#include <gnuradio/subspace/recovery/settings.h>
#include <gnuradio/subspace/recovery/sparse_recovery.h>

namespace gr::subspace::python {

using angle_range = std::optional<std::pair<double, double>>;

search_region region_of(const angle_range& sector, const angle_range& elevation);

//! From [channels, samples], or None.
training_data training_of(const py::object& samples, const calibration& known = {});

//! From a real or complex array; a vector becomes one column.
cmatrix matrix_of(const py::object& array, const char* name);

sparse_settings sparse_settings_of(Eigen::Index rows, const py::object& noise,
                                   const py::object& training, const std::string& support,
                                   const std::string& rank_rule);

void bind_sparse(py::module& module);
void bind_recovery_blocks(py::module& module);

} // namespace gr::subspace::python
