// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

namespace gr::subspace::simd {

//! `baseline` is SSE2 on x86-64 and NEON on aarch64.
enum class instruction_set { baseline, avx2, avx512 };

const char* name(instruction_set set);

//! The widest set that this processor runs; it also runs every narrower one.
instruction_set widest_instruction_set();

//! The widest set, or a narrower one named in the environment variable GR_SUBSPACE_SIMD.
instruction_set active_instruction_set();

//! A table of function pointers. Each *_kernels.cc specialises this for SUBSPACE_ISA.
template <class Table, instruction_set Set>
const Table& kernels_built_for();

template <class Table>
const Table& kernels(instruction_set set = active_instruction_set())
{
#ifdef __x86_64__
    if (set == instruction_set::avx512)
        return kernels_built_for<Table, instruction_set::avx512>();
    if (set == instruction_set::avx2)
        return kernels_built_for<Table, instruction_set::avx2>();
#endif
    static_cast<void>(set);
    return kernels_built_for<Table, instruction_set::baseline>();
}

} // namespace gr::subspace::simd
