// SPDX-License-Identifier: GPL-3.0-or-later
#include "json.h"

#include "files.h"

#include <algorithm>
#include <cmath>

namespace gr::subspace {

input_json parse_json(std::string_view content)
{
    constexpr long max_values = 4'000'000; // each takes up to 130 bytes
    const long values = std::count_if(content.begin(), content.end(),
                                      [](char c) { return c == ',' || c == '[' || c == '{'; });
    if (values > max_values)
        refuse("holds about ", values, " JSON values, but the limit is ", max_values);
    try {
        return input_json::parse(content);
    } catch (const input_json::exception& error) {
        const std::string_view message = error.what();
        refuse("is not valid JSON:", printable(message.substr(message.find(']') + 1, 200)));
    }
}

namespace {

const input_json* find_any(const input_json& object, const char* key)
{
    if (!object.is_object())
        refuse("has a JSON ", object.type_name(), " where an object with ", key, " belongs");
    const auto found = object.find(key);
    return found == object.end() || found->is_null() ? nullptr : &*found;
}

} // namespace

const input_json* find_member(const input_json& object, const char* key, input_json::value_t type)
{
    const input_json* value = find_any(object, key);
    if (value && value->type() != type)
        refuse(key, " is a JSON ", value->type_name(), ", but must be a JSON ",
               input_json(type).type_name());
    return value;
}

std::optional<std::string> find_text(const input_json& object, const char* key)
{
    const input_json* value = find_member(object, key, input_json::value_t::string);
    return value ? std::optional(value->get<std::string>()) : std::nullopt;
}

std::optional<double> find_number(const input_json& object, const char* key)
{
    const input_json* value = find_any(object, key);
    if (value && !value->is_number())
        refuse(key, " is a JSON ", value->type_name(), ", but must be a number");
    return value ? std::optional(value->get<double>()) : std::nullopt;
}

std::optional<std::uint64_t> find_count(const input_json& object, const char* key)
{
    const auto number = find_number(object, key);
    if (!number)
        return std::nullopt;
    if (!(*number >= 0 && *number <= 0x1p62) || *number != std::floor(*number))
        refuse(key, " is ", *number, ", but must be a whole number from 0 to 2^62");
    return object[key].get<std::uint64_t>();
}

void set_if_known(output_json& object, const char* key, double value)
{
    if (!std::isnan(value))
        object[key] = value;
}

std::string document_text(const output_json& document)
{
    return document.dump(1, ' ', false, output_json::error_handler_t::replace) + '\n';
}

pmt::pmt_t json_to_pmt(const output_json& value)
{
    if (value.is_boolean())
        return pmt::from_bool(value.get<bool>());
    if (value.is_number_integer())
        return pmt::from_long(value.get<long>());
    if (value.is_number())
        return pmt::from_double(value.get<double>());
    if (value.is_string())
        return pmt::intern(value.get<std::string>());
    if (value.is_object()) {
        pmt::pmt_t dictionary = pmt::make_dict();
        for (auto entry = value.rbegin(); entry != value.rend(); ++entry)
            dictionary = pmt::acons(pmt::intern(entry.key()), json_to_pmt(*entry), dictionary);
        return dictionary;
    }
    if (!value.is_array())
        return pmt::PMT_NIL;
    if (!value.empty() && value.front().is_number_integer())
        return pmt::init_s32vector(value.size(), value.get<std::vector<std::int32_t>>());
    if (!value.empty() && value.front().is_number())
        return pmt::init_f64vector(value.size(), value.get<std::vector<double>>());
    pmt::pmt_t list = pmt::make_vector(value.size(), pmt::PMT_NIL);
    for (std::size_t i = 0; i < value.size(); ++i)
        pmt::vector_set(list, i, json_to_pmt(value[i]));
    return list;
}

} // namespace gr::subspace
