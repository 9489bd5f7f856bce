// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "simd/dispatch.h"

#include <complex>
#include <cstdlib>
#include <memory>
#include <random>
#include <vector>

// The kernel tests use neither Eigen nor GNU Radio, so that they can be built for another
// processor with a cross compiler alone.

namespace gr::subspace::simd {

using exact = std::complex<double>;

inline std::vector<instruction_set> runnable_sets()
{
    std::vector<instruction_set> sets;
    for (int i = 0; i <= static_cast<int>(widest_instruction_set()); ++i)
        sets.push_back(static_cast<instruction_set>(i));
    return sets;
}

template <class Real>
std::vector<std::complex<Real>> gaussian_values(std::size_t count, std::mt19937& random)
{
    std::normal_distribution<Real> normal;
    std::vector<std::complex<Real>> values(count);
    for (auto& value : values)
        value = { normal(random), normal(random) };
    return values;
}

inline auto aligned_bytes(std::size_t bytes)
{
    return std::unique_ptr<void, void (*)(void*)>(std::aligned_alloc(64, (bytes + 63) / 64 * 64),
                                                  std::free);
}

template <class Real>
Real* reals(std::vector<std::complex<Real>>& values)
{
    return reinterpret_cast<Real*>(values.data());
}

} // namespace gr::subspace::simd
