// SPDX-License-Identifier: GPL-3.0-or-later
#include "listing.h"

#include <algorithm>

namespace gr::subspace {

void list_counted(std::vector<resolved_emitter>& emitters, const noise_model& model)
{
    const int count = std::clamp(model.sensed.count, 0, model.rank);
    const auto membership = [&](const resolved_emitter& emitter) {
        const auto basis = model.sensed.basis.leftCols(count);
        return emitter.listed ? basis.adjoint().lazyProduct(emitter.signature).squaredNorm()
                              : std::numeric_limits<double>::infinity();
    };
    for (resolved_emitter& emitter : emitters)
        emitter.listed = true;
    for (int extra = count; extra < model.rank; ++extra)
        std::min_element(emitters.begin(), emitters.end(), [&](const auto& a, const auto& b) {
            return membership(a) < membership(b);
        })->listed = false;
    for (resolved_emitter& emitter : emitters)
        emitter.listed = emitter.listed && !emitter.paths.empty();
}

void list_plausible(std::vector<resolved_emitter>& emitters, const noise_model& model)
{
    constexpr double directional = 4.6; // nats of evidence
    constexpr double strong = 10;       // over the noise, for the whole array
    const auto elements = static_cast<double>(model.signal.rows());

    // Ghosts come with mismatch, and are weaker than what it leaves of their source.
    double ghost_power = 0;
    bool array_is_good = false;
    for (const resolved_emitter& emitter : emitters)
        if (!emitter.paths.empty()) {
            ghost_power = std::max(ghost_power, emitter.misfit * emitter.power);
            array_is_good = array_is_good || emitter.clean || emitter.misfit < 0.02;
        }
    for (resolved_emitter& emitter : emitters) {
        const bool stands_alone =
            emitter.power * elements > strong && (array_is_good || emitter.power >= ghost_power);
        const bool drowned =
            !array_is_good && emitter.power < 0.03 * ghost_power && emitter.misfit > 0.1;
        emitter.listed = !emitter.paths.empty() && !drowned &&
                         (emitter.clean || emitter.evidence > directional || stands_alone);
    }
}

bool is_faint_and_crowded(const std::vector<resolved_emitter>& emitters, const noise_model& model)
{
    const auto unexplained =
        std::count_if(emitters.begin(), emitters.end(),
                      [](const auto& emitter) { return !emitter.clean && emitter.misfit > 0.1; });
    return unexplained >= 3 && model.snr(0) < 4;
}

void flag_interferers(std::vector<resolved_emitter>& emitters)
{
    constexpr double overpowering = 50;
    for (resolved_emitter& emitter : emitters) {
        const bool diffuse = !emitter.clean && emitter.misfit > 0.1;
        const bool plane_wave =
            emitter.paths.size() == 1 && (emitter.clean || emitter.misfit < 0.03);
        const auto is_victim = [&](const resolved_emitter& other) {
            return other.listed &&
                   (emitter.power > overpowering * other.power ||
                    (diffuse && emitter.power > other.power && emitter.misfit > 5 * other.misfit));
        };
        emitter.interferer = emitter.listed && !plane_wave &&
                             std::any_of(emitters.begin(), emitters.end(), is_victim);
    }
}

} // namespace gr::subspace
