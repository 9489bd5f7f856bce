// SPDX-License-Identifier: GPL-3.0-or-later
#include "sample_format.h"

#include "files.h"

#include <boost/algorithm/string/case_conv.hpp>

#include <map>

namespace gr::subspace {

std::string datatype_name(const sample_format& format)
{
    const char* order = format.big_endian ? "_be" : "_le";
    return (format.complex ? "c" : "r") + (format.kind + std::to_string(8 * format.bytes)) +
           (format.bytes > 1 ? order : "");
}

sample_format parse_datatype(const std::string& datatype)
{
    const bool complex = datatype.rfind('c', 0) == 0;
    for (const auto& [kind, bytes] : { std::pair('f', 4),
                                       { 'f', 8 },
                                       { 'i', 1 },
                                       { 'i', 2 },
                                       { 'i', 4 },
                                       { 'u', 1 },
                                       { 'u', 2 },
                                       { 'u', 4 } })
        for (const bool big_endian : { false, true }) {
            const sample_format format{ kind, bytes, complex, big_endian };
            const std::string name = datatype_name(format);
            // Some writers give single bytes an order too.
            if (datatype == name || (bytes == 1 && datatype == name + (big_endian ? "_be" : "_le")))
                return format;
        }
    refuse("the datatype is ", quote(datatype), ", but must be c or r, then f32, f64, i32, i16, ",
           "u32 or u16 with _le or _be, or i8 or u8");
}

std::optional<sample_format> raw_format_named(std::string name)
{
    static const std::map<std::string, std::string> synonyms = {
        { "fc32", "cf32" }, { "cfile", "cf32" }, { "fc64", "cf64" }, { "cs16", "ci16" },
        { "sc16", "ci16" }, { "cs8", "ci8" },    { "sc8", "ci8" }
    };
    boost::to_lower(name);
    if (synonyms.count(name))
        name = synonyms.at(name);
    try {
        return parse_datatype(name.find('_') == std::string::npos ? name + "_le" : name);
    } catch (const std::invalid_argument&) {
        return std::nullopt;
    }
}

} // namespace gr::subspace
