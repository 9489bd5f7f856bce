// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <array>
#include <cmath>
#include <cstddef>

namespace gr::subspace {

//! The median of `Picks` evenly spread ones of `value(0)` to `value(count - 1)`. Counting ranks is
//! several times quicker than std::nth_element, whose every branch is a guess.
template <int Picks, class Value>
float rough_median(std::size_t count, Value value)
{
    std::array<float, Picks> picks{};
    for (std::size_t i = 0; i < Picks; ++i)
        picks[i] = value(i * count / Picks);
    float low = -HUGE_VALF;
    float high = HUGE_VALF;
    for (const float candidate : picks) {
        if (!((candidate > low) & (candidate < high)))
            continue;
        int below = 0;
        for (const float pick : picks)
            below += pick < candidate ? 1 : 0;
        (2 * below < Picks ? low : high) = candidate;
    }
    return low;
}

} // namespace gr::subspace
