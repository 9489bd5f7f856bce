// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "simd/unpack_kernels.h"

#include <string>

namespace gr::subspace {

using simd::sample_format;

//! From a SigMF datatype such as ci16_le. Throws std::invalid_argument.
sample_format parse_datatype(const std::string& datatype);
std::string datatype_name(const sample_format& format);

inline int sample_bytes(const sample_format& format)
{
    return format.bytes * (format.complex ? 2 : 1);
}

} // namespace gr::subspace
