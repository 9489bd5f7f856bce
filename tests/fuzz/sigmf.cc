// SPDX-License-Identifier: GPL-3.0-or-later
#include "recordings/sigmf_metadata.h"

#include <cstdlib>

using namespace gr::subspace;

// Whatever the metadata says, every sample of the layout must lie inside the data.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size)
{
    const byte_range data{ "data", 512, 100'003 };
    try {
        const input_json metadata = parse_json({ reinterpret_cast<const char*>(bytes), size });
        unsupported_extension(sigmf_global(metadata));
        const recording_layout layout = sigmf_layout(metadata, data, "name");
        const channel_group& group = layout.groups.at(0);
        const auto& stretches = group.stretches;
        for (std::size_t i = 0; i < stretches.size(); ++i) {
            const auto end =
                i + 1 < stretches.size() ? stretches[i + 1].sample_start : layout.samples;
            const auto length = end - stretches[i].sample_start;
            if (end < stretches[i].sample_start || stretches[i].byte_offset < data.offset ||
                stretches[i].byte_offset + length * group.channels * sample_bytes(group.format) >
                    data.offset + data.size)
                std::abort();
        }
    } catch (const std::invalid_argument&) {
    }
    return 0;
}
