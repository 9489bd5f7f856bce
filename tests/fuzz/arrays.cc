// SPDX-License-Identifier: GPL-3.0-or-later
#include "input_file.h"
#include "recordings/npy.h"

using namespace gr::subspace;

// Whatever a NumPy header says, the last sample of each channel must lie inside the file: reading
// past its end throws std::system_error, which is not caught.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size)
{
    const std::string path = file_holding(bytes, size);
    for (const auto& [format, channels] :
         { std::pair("real", 0), { "iq-pairs", 0 }, { "iq-pairs", 2 } }) {
        try {
            const recording_layout layout = open_npy(path, { unknown, unknown, format, channels });
            for (const channel_group& group : layout.groups) {
                std::vector<char> last(std::size_t{ 1 } * group.channels *
                                       sample_bytes(group.format));
                if (layout.samples > 0)
                    (group.decoder ? group.decoder() : std::make_unique<input_file>(path))
                        ->read(group.stretches[0].byte_offset + (layout.samples - 1) * last.size(),
                               last.data(), last.size());
            }
        } catch (const std::invalid_argument&) {
        }
    }
    return 0;
}
