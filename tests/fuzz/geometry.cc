// SPDX-License-Identifier: GPL-3.0-or-later
#include "input_file.h"

#include <gnuradio/subspace/io/geometry_file.h>

#include <stdexcept>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size)
{
    try {
        if (!gr::subspace::read_geometry(file_holding(bytes, size)).positions().allFinite())
            std::abort();
    } catch (const std::invalid_argument&) {
    }
    return 0;
}
