// SPDX-License-Identifier: GPL-3.0-or-later
#include "field/track.h"

#include <cstdlib>
#include <stdexcept>

using namespace gr::subspace;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size)
{
    try {
        const track parsed = parse_track({ reinterpret_cast<const char*>(bytes), size });
        for (const track_point& point : parsed.points()) {
            const place here = parsed.at(point.time_s + 0.4, 0);
            if (std::abs(here.latitude_deg) > 90 || std::abs(here.longitude_deg) > 180)
                std::abort();
        }
    } catch (const std::invalid_argument&) {
    }
    return 0;
}
