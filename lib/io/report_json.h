// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "json.h"

#include <gnuradio/subspace/recovery/items.h>
#include <gnuradio/subspace/survey/transmission.h>

namespace gr::subspace {

//! What `to_json` prints, for those who add keys.
output_json json_of(const decision& result);
output_json json_of(const recovery_result& result);
output_json json_of(const transmission& result);

} // namespace gr::subspace
