// SPDX-License-Identifier: GPL-3.0-or-later
#include "io/calibration_json.h"

#include <gnuradio/subspace/io/calibration_file.h>

#include <cstdlib>

using namespace gr::subspace;

// A calibration that loads must load again once it is saved.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size)
{
    calibration parsed;
    try {
        parsed = parse_calibration({ reinterpret_cast<const char*>(bytes), size });
    } catch (const std::invalid_argument&) {
        return 0;
    }
    if (parse_calibration(document_text(calibration_json(parsed))).channels.size() !=
        parsed.channels.size())
        std::abort();
    return 0;
}
