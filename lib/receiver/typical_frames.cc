// SPDX-License-Identifier: GPL-3.0-or-later
#include "typical_frames.h"

#include "common/loaded_inverse.h"

#include <algorithm>

namespace gr::subspace {

typical_frames::typical_frames(const measured_window& window)
    : includes(window.samples.frames), pooled(cmatrix::Zero(window.channels(), window.channels()))
{
    if (window.usable.size() == 1) {
        includes[window.usable[0]] = true;
        pooled = window.pooled;
        return;
    }
    // How many of the window's dimensions a frame fills, at the window's power.
    const cmatrix inverse = loaded_inverse(window.pooled) * window.pooled.trace().real();
    std::vector<double> fills;
    std::size_t held_down = 0;
    for (const int index : window.usable) {
        const measured_frame& frame = window.frames[index];
        fills.push_back(inverse.reshaped().dot(frame.covariance.reshaped()).real() / frame.power);
        held_down += frame.held_down ? 1 : 0;
    }
    std::vector<double> sorted = fills;
    std::sort(sorted.begin(), sorted.end());
    const double median = sorted[(sorted.size() - 1) / 2];

    for (std::size_t m = 0; m < fills.size(); ++m) {
        const bool burst =
            window.frames[window.usable[m]].held_down && 2 * held_down < fills.size();
        const bool usual = fills[m] <= 1.15 * median + 1.5 && fills[m] >= median / 4;
        includes[window.usable[m]] = usual && !burst;
    }
    if (std::count(includes.begin(), includes.end(), true) == 0)
        for (const int index : window.usable)
            includes[index] = true;

    for (const int index : window.usable)
        if (includes[index])
            pooled += window.frames[index].covariance;
    pooled *= 1 / static_cast<double>(std::count(includes.begin(), includes.end(), true));
}

} // namespace gr::subspace
