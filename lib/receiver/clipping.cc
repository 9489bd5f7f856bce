// SPDX-License-Identifier: GPL-3.0-or-later
#include "clipping.h"

#include <algorithm>
#include <utility>

namespace gr::subspace {
namespace {

using run = Eigen::Map<const Eigen::ArrayXcf>;

// Coarse steps and noiseless test signals also repeat their peak, but have no values just under it:
// the last tenth is cut into `shells`, of which none may be empty.
bool piles_up(const sample* samples, Eigen::Index length, int shells)
{
    constexpr float rounding = 1e-5F;
    const Eigen::Map<const Eigen::ArrayXf> parts(reinterpret_cast<const float*>(samples),
                                                 2 * length);
    const float top = parts.maxCoeff();
    const float bottom = parts.minCoeff();
    const auto beyond = [&](float share) {
        int count = 0;
        for (Eigen::Index t = 0; t < parts.size(); ++t)
            count += int{ parts(t) >= share * top } | int{ parts(t) <= share * bottom };
        return count;
    };
    const int on_rail = beyond(1 - rounding);
    if (on_rail < 8 + length / 100)
        return false;
    int outside = on_rail;
    for (int shell = 1; shell <= shells; ++shell)
        if (const int count = beyond(1 - 0.1F * shell / shells);
            std::exchange(outside, count) == count)
            return false;
    return 2 * on_rail > outside;
}

//! The largest sample lies on a rail, which is then an edge of the samples' convex hull. This is
//! the direction of the edge on one `side` of it.
sample hull_edge(const run& samples, sample corner, float side)
{
    constexpr float shortest = 0.05F; // of the corner; rounding rules a shorter edge's direction
    const sample unit = std::conj(corner) / std::norm(corner);
    sample best(-1, 0);
    for (const sample x : samples) {
        const sample step = x * unit - 1.F;
        const float along = side * step.imag();
        if (along > shortest && step.real() * side * best.imag() > best.real() * along)
            best = step;
    }
    return best * corner / std::abs(best * corner);
}

} // namespace

bool is_clipping(const sample* samples, std::size_t length)
{
    constexpr float unclipped_peak = 5.5; // over the mean power; 1024 Gaussian samples exceed it
    const run first(samples, static_cast<Eigen::Index>(std::min<std::size_t>(length, 1024)));
    if (piles_up(samples, first.size(), 2))
        return true;
    if (first.size() < 512)
        return false;
    const Eigen::ArrayXf powers = first.real().square() + first.imag().square();
    const float peak = powers.maxCoeff();
    if (!(peak < unclipped_peak * powers.mean()))
        return false;
    const sample corner = first(std::find(powers.begin(), powers.end(), peak) - powers.begin());
    for (const float side : { -1.F, 1.F }) {
        const Eigen::ArrayXcf turned = first * std::conj(hull_edge(first, corner, side));
        if (piles_up(turned.data(), turned.size(), 4)) // a coarse grid, seen aslant, fills two
            return true;
    }
    return false;
}

} // namespace gr::subspace
