// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <initializer_list>
#include <sstream>
#include <stdexcept>
#include <string>

namespace gr::subspace {

//! The parts, printed one after the other.
template <class... Parts>
std::string text(const Parts&... parts)
{
    std::ostringstream out;
    out.precision(12);
    (out << ... << parts);
    return out.str();
}

//! Throws std::invalid_argument, which Python sees as ValueError.
template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts)
{
    throw std::invalid_argument(text(parts...));
}

//! Returns the value, so that a member initialiser can check what it consumes.
template <class Value>
Value require_range(const char* name, Value value, double lowest, double highest)
{
    const auto number = static_cast<double>(value);
    if (!(number >= lowest && number <= highest))
        refuse(name, " is ", value, ", but must be from ", lowest, " to ", highest);
    return value;
}

inline double require_positive(const char* name, double value)
{
    if (!(value > 0 && value < 1e300))
        refuse(name, " is ", value, ", but must be above 0 and finite");
    return value;
}

//! The place of `value` among `choices`.
inline int require_choice(const char* name, const std::string& value,
                          std::initializer_list<const char*> choices)
{
    int place = 0;
    std::string listed;
    for (const char* choice : choices) {
        if (value == choice)
            return place;
        listed += (place++ > 0 ? ", " : "") + std::string(choice);
    }
    refuse(name, " is '", value, "', but must be one of ", listed);
}

} // namespace gr::subspace
