// SPDX-License-Identifier: GPL-3.0-or-later
#include "require.h"

#include <gnuradio/subspace/items.h>

namespace gr::subspace {

namespace {

const char* name_of(item_kind kind)
{
    constexpr std::array names{ "unknown",  "frame_subspace", "frame_statistics", "mean_projector",
                                "decision", "noise_model",    "recovery_result",  "transmission" };
    const auto index = static_cast<std::size_t>(kind);
    return names[index < names.size() ? index : 0];
}

} // namespace

void check_header(const item_header& found, const item_header& wanted)
{
    if (found.version == 0 && found.bytes == 0)
        return; // zeros, as a probe holds before its first item
    if (found.version != wanted.version)
        refuse("the bytes are no ", name_of(wanted.kind), " item of this release");
    if (found.kind != wanted.kind)
        refuse("got a ", name_of(found.kind), " item where a ", name_of(wanted.kind), " belongs");
    if (found.bytes != wanted.bytes)
        refuse("got a ", name_of(found.kind), " item of another number of channels");
}

std::size_t padded_item_size(std::size_t bytes)
{
    constexpr std::size_t page = 4096;
    if (bytes > page)
        return (bytes + page - 1) / page * page;
    std::size_t size = 64;
    while (size < bytes)
        size *= 2;
    return size;
}

} // namespace gr::subspace
