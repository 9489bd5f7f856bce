// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <charconv>
#include <cmath>
#include <optional>
#include <string_view>

namespace gr::subspace {

//! The finite number that fills the whole text, whatever the locale.
inline std::optional<double> parse_number(std::string_view digits)
{
    if (!digits.empty() && digits.front() == '+')
        digits.remove_prefix(1);
    double value = 0;
    const char* end = digits.data() + digits.size();
    const auto [stop, error] = std::from_chars(digits.data(), end, value);
    if (error != std::errc() || stop != end || !std::isfinite(value))
        return std::nullopt;
    return value;
}

inline std::string_view without_byte_order_mark(std::string_view content)
{
    return content.substr(content.substr(0, 3) == "\xEF\xBB\xBF" ? 3 : 0);
}

} // namespace gr::subspace
