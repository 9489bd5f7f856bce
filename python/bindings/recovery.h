// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "sensing.h"

#include <gnuradio/subspace/recovery/settings.h>

namespace gr::subspace::python {

using angle_range = std::optional<std::pair<double, double>>;

search_region region_of(const angle_range& sector, const angle_range& elevation);

//! From [channels, samples], or None.
training_data training_of(const py::object& samples);

void bind_recovery_blocks(py::module& module);

} // namespace gr::subspace::python
