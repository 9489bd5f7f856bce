// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstddef>
#include <memory>

namespace gr::subspace {

//! Uninitialised memory aligned for any vector, which only grows. Pages that a kernel never
//! touches cost nothing.
class scratch
{
public:
    void* reserve(std::size_t bytes)
    {
        if (bytes > d_bytes) {
            // NOLINTNEXTLINE(modernize-make-unique): that would write to every page
            d_lines.reset(new line[(bytes + sizeof(line) - 1) / sizeof(line)]);
            d_bytes = bytes;
        }
        return d_lines.get();
    }

private:
    struct alignas(64) line {
        char bytes[64];
    };
    std::unique_ptr<line[]> d_lines;
    std::size_t d_bytes = 0;
};

//! For rows of so many complex floats: an odd number of cache lines, so that the rows do not share
//! cache sets.
inline std::size_t row_stride(std::size_t length) { return ((length + 7) / 8 | 1) * 8; }

} // namespace gr::subspace
