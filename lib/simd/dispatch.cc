// SPDX-License-Identifier: GPL-3.0-or-later
#include "dispatch.h"

#include <cstdlib>
#include <cstring>

namespace gr::subspace::simd {

const char* name(instruction_set set)
{
#ifdef __x86_64__
    static const char* const names[] = { "sse2", "avx2", "avx512" };
#else
    static const char* const names[] = { "neon", "avx2", "avx512" };
#endif
    return names[static_cast<int>(set)];
}

instruction_set widest_instruction_set()
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw"))
        return instruction_set::avx512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return instruction_set::avx2;
#endif
    return instruction_set::baseline;
}

instruction_set active_instruction_set()
{
    static const instruction_set active = [] {
        const char* wanted = std::getenv("GR_SUBSPACE_SIMD");
        const instruction_set widest = widest_instruction_set();
        for (int i = 0; wanted && i < static_cast<int>(widest); ++i)
            if (std::strcmp(wanted, name(static_cast<instruction_set>(i))) == 0)
                return static_cast<instruction_set>(i);
        return widest;
    }();
    return active;
}

} // namespace gr::subspace::simd
