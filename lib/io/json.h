// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <nlohmann/json.hpp>
#include <pmt/pmt.h>

#include <optional>
#include <string_view>

namespace gr::subspace {

//! Keeps keys in the order written. Finding a key takes linear time, so input is `input_json`.
using output_json = nlohmann::ordered_json;
using input_json = nlohmann::json;

//! Throws std::invalid_argument for bad syntax, and for more values than memory should hold.
input_json parse_json(std::string_view content);

//! These give nothing for a key that is absent or null, and throw for a value of another type.
const input_json* find_member(const input_json& object, const char* key, input_json::value_t type);
std::optional<std::string> find_text(const input_json& object, const char* key);
std::optional<double> find_number(const input_json& object, const char* key);
std::optional<std::uint64_t> find_count(const input_json& object, const char* key);

//! Leaves out a value that is `unknown`.
void set_if_known(output_json& object, const char* key, double value);

//! Indented, with a final newline. Bytes that are not UTF-8 are replaced.
std::string document_text(const output_json& document);

pmt::pmt_t json_to_pmt(const output_json& value);

} // namespace gr::subspace
