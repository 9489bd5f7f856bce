// SPDX-License-Identifier: GPL-3.0-or-later
#include "typical_frames.h"

#include "common/dense.h"

#include <algorithm>

namespace gr::subspace {

void typical_frames::choose(const measured_window& window, const cmatrix& factor)
{
    d_root.setIdentity(factor.rows(), factor.rows());
    whiten_rows(d_root, factor);
    inverse.resizeLike(d_root);
    set_product(inverse, d_root, d_root, operand::adjoint);

    // How many of the window's dimensions a frame fills, at the window's power.
    const double power = window.pooled.trace().real();
    d_fills.clear();
    std::size_t pulsed = 0;
    std::size_t held_down = 0;
    for (const int index : window.usable) {
        const measured_frame& frame = window.frames[index];
        d_fills.push_back(as_reals(inverse).dot(as_reals(frame.covariance)) * power / frame.power);
        pulsed += frame.pulsed ? 1 : 0;
        held_down += frame.held_down ? 1 : 0;
    }
    d_sorted = d_fills;
    const auto middle = d_sorted.begin() + static_cast<std::ptrdiff_t>(d_sorted.size() - 1) / 2;
    std::nth_element(d_sorted.begin(), middle, d_sorted.end());

    includes.assign(window.samples.frames, 0);
    const std::size_t count = d_fills.size();
    for (std::size_t m = 0; m < count; ++m) {
        const measured_frame& frame = window.frames[window.usable[m]];
        const bool burst =
            (frame.pulsed && 2 * pulsed < count) || (frame.held_down && 2 * held_down < count);
        const bool usual = d_fills[m] <= 1.15 * *middle + 1.5 && d_fills[m] >= *middle / 4;
        includes[window.usable[m]] = usual && !burst ? 1 : 0;
    }
    if (std::count(includes.begin(), includes.end(), 1) == 0)
        for (const int index : window.usable)
            includes[index] = 1;

    pooled.setZero(window.channels(), window.channels());
    double taken = 0;
    double sum = 0;
    double squares = 0;
    for (const int index : window.usable) {
        if (includes[index] == 0)
            continue;
        as_reals(pooled) += as_reals(window.frames[index].covariance);
        const double level = window.frames[index].power / power;
        ++taken;
        sum += level;
        squares += level * level;
    }
    as_reals(pooled) *= 1 / taken;
    frames = sum * sum / squares;
}

} // namespace gr::subspace
