// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "simd/unpack_kernels.h"

#include <optional>
#include <string>

namespace gr::subspace {

using simd::sample_format;

//! From a SigMF datatype such as ci16_le. Throws std::invalid_argument.
sample_format parse_datatype(const std::string& datatype);

//! Also takes what users call them, such as cf32, sc16 or cfile. Nothing for any other name.
std::optional<sample_format> raw_format_named(std::string name);

std::string datatype_name(const sample_format& format);

inline int sample_bytes(const sample_format& format)
{
    return format.bytes * (format.complex ? 2 : 1);
}

} // namespace gr::subspace
