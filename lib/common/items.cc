// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/subspace/items.h>

namespace gr::subspace {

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
