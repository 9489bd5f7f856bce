// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "json.h"

#include <gnuradio/subspace/array/calibration.h>

namespace gr::subspace {

//! The content of a calibration file, which is also Align's message.
output_json calibration_json(const calibration& measured);

} // namespace gr::subspace
