// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <string>

//! The path of a file in memory that holds these bytes, until the next call.
inline std::string file_holding(const std::uint8_t* bytes, std::size_t size)
{
    static const int descriptor = ::memfd_create("input", 0);
    if (::ftruncate(descriptor, 0) != 0 ||
        ::pwrite(descriptor, bytes, size, 0) != static_cast<ssize_t>(size))
        std::abort();
    return "/proc/self/fd/" + std::to_string(descriptor);
}
