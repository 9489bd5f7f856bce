// SPDX-License-Identifier: GPL-3.0-or-later
#include "radio/heimdall.h"

#include <cstdlib>
#include <stdexcept>

using namespace gr::subspace::heimdall;

// The input is a run of headers of either version, without their payloads.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size)
{
    frame_sequence sequence;
    try {
        for (const std::uint8_t* end = bytes + size; end - bytes >= 32;) {
            const auto left = static_cast<std::size_t>(end - bytes);
            frame_header header;
            if (left >= v1_header_bytes && *bytes != 'M') {
                header = parse_v1_header(bytes);
                bytes += v1_header_bytes;
            } else {
                header = parse_v2_header(bytes);
                if (left < v2_fixed_header_bytes + v2_tuning_bytes(header))
                    break;
                parse_v2_tuning(bytes + v2_fixed_header_bytes, header);
                bytes += v2_fixed_header_bytes + v2_tuning_bytes(header);
            }
            const auto change = sequence.next(header);
            if (header.payload_bytes() > max_payload_bytes ||
                (change && header.payload_bytes() == 0))
                std::abort();
            if (change && change->time)
                change->time->datetime();
        }
    } catch (const std::invalid_argument&) {
    }
    return 0;
}
