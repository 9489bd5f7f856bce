// SPDX-License-Identifier: GPL-3.0-or-later
#include "input_file.h"

#include <gnuradio/subspace/field/locator.h>

#include <stdexcept>

using namespace gr::subspace;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size)
{
    try {
        locator gathered;
        gathered.add_file(file_holding(bytes, size));
        for (const map_fix& fix : gathered.fixes())
            if (fix.lines.empty() ||
                (fix.reason.empty() && !std::isfinite(fix.position.latitude_deg + fix.error_m)))
                std::abort();
    } catch (const std::invalid_argument&) {
    }
    return 0;
}
