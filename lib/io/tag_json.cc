// SPDX-License-Identifier: GPL-3.0-or-later
#include "tag_json.h"

#include "json.h"

#include <algorithm>

namespace gr::subspace {

std::string tag_value_to_json(const pmt::pmt_t& value)
{
    output_json json;
    if (pmt::is_bool(value))
        json = pmt::to_bool(value);
    else if (pmt::is_integer(value))
        json = pmt::to_long(value);
    else if (pmt::is_uint64(value))
        json = pmt::to_uint64(value);
    else if (pmt::is_real(value))
        json = pmt::to_double(value);
    else if (pmt::is_s32vector(value))
        json = pmt::s32vector_elements(value);
    else if (pmt::is_f64vector(value))
        json = pmt::f64vector_elements(value);
    else if (!pmt::is_null(value))
        json = pmt::write_string(value);
    return json.dump(-1, ' ', false, output_json::error_handler_t::replace);
}

pmt::pmt_t tag_value_from_json(const std::string& json)
{
    const output_json value = output_json::parse(json.substr(0, 1 << 20), nullptr, false);
    const bool flat =
        value.is_primitive() ||
        (value.is_array() &&
         std::all_of(value.begin(), value.end(), [](const auto& x) { return x.is_number(); }));
    return flat ? json_to_pmt(value) : pmt::intern(json);
}

} // namespace gr::subspace
