// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <pmt/pmt.h>

#include <string>

namespace gr::subspace {

//! Booleans, numbers, symbols, and s32 and f64 vectors keep their type. Any other value is stored
//! as its printed form, and comes back as a symbol.
std::string tag_value_to_json(const pmt::pmt_t& value);
pmt::pmt_t tag_value_from_json(const std::string& json);

} // namespace gr::subspace
