// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "simd/channel_kernels.h"
#include "simd/dispatch.h"

#include <array>
#include <cstddef>

namespace gr::subspace {

//! The median of `Picks` evenly spread ones of `value(0)` to `value(count - 1)`.
template <int Picks, class Value>
float rough_median(std::size_t count, Value value)
{
    static_assert(Picks % 16 == 0, "the kernel reads whole vectors");
    std::array<float, Picks> picks{};
    for (std::size_t i = 0; i < Picks; ++i)
        picks[i] = value(i * count / Picks);
    return simd::kernels<simd::channel_kernels>().lower_median(picks.data(), Picks);
}

} // namespace gr::subspace
