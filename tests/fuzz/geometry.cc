// SPDX-License-Identifier: GPL-3.0-or-later
#include "input_file.h"

#include <gnuradio/subspace/io/geometry_file.h>

#include <stdexcept>

// A geometry file holds no measured response, and this spares linking the algebra.
void gr::subspace::response_errors::apply(const Eigen::Vector3d& /*unit*/, cvector& /*response*/,
                                          const Eigen::Vector3d& /*tangent*/,
                                          cvector& /*slope*/) const
{
    std::abort();
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size)
{
    try {
        if (!gr::subspace::read_geometry(file_holding(bytes, size)).positions().allFinite())
            std::abort();
    } catch (const std::invalid_argument&) {
    }
    return 0;
}
