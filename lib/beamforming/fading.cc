// SPDX-License-Identifier: GPL-3.0-or-later
#include "fading.h"

namespace gr::subspace {
namespace {

constexpr int fading_nodes = 64;
constexpr int shortest_node_step = 16;
constexpr int settling_steps = 3;
constexpr double least_fading_gain = 1.02; // scatter 15 dB under the direct path gives this
constexpr double least_coherence = 0.6;    // at 0 dB an antenna, a fixed beam's fades included
constexpr double strongest_own = 10; // times the source's power; a stronger beam is a jammer's
constexpr double pure_coherence = 0.9;
constexpr double least_crowded_coherence = 0.2; // the window's nulls can bring much noise
constexpr double largest_jolt =
    0.3; // of a step's mean energy; a burst that turns the beam has more

//! Leaves the beam as it is if the samples are empty or not finite. `heard` gets its old output.
void turn_to_strongest(const held_samples& samples, int first, int length, Eigen::VectorXcf& beam,
                       std::vector<sample>& heard)
{
    heard.resize(length);
    samples.combine(beam, first, length, heard.data());
    cvector turned(beam.size());
    for (int c = 0; c < beam.size(); ++c) // a channel that is left out stays so
        turned(c) = beam(c) == sample()
                        ? 0
                        : inner(samples.input.at(c, samples.start + first), heard.data(), length);
    if (std::isnormal(turned.squaredNorm()))
        beam = (turned / turned.norm()).cast<sample>();
}

} // namespace

bool follow_fading(const held_samples& samples, const cvector& signature, bool crowded, sample* out)
{
    const int step =
        std::clamp(samples.count / fading_nodes, shortest_node_step, fading_margin / 3);
    const int steps = (samples.count + step - 1) / step;
    std::vector<sample> heard;
    Eigen::VectorXcf fixed = signature.normalized().cast<sample>();
    std::vector<Eigen::VectorXcf> beams(steps + 1, fixed);
    for (int k = 0; k < settling_steps; ++k) {
        turn_to_strongest(samples, -step, 2 * step, beams[0], heard);
        turn_to_strongest(samples, 0, samples.count, fixed, heard);
    }
    const double fixed_power = inner(heard.data(), heard.data(), samples.count).real();
    const double own_power = inner(out, out, samples.count).real() * signature.squaredNorm();
    if (crowded && fixed_power > strongest_own * own_power)
        return false;

    // Each beam is judged on samples that it has not seen, so that noise wins nothing.
    double power = 0, coherent = 0, jolt = 0;
    for (int k = 1; k <= steps; ++k) {
        const int first = (k - 1) * step, length = std::min(step, samples.count - first);
        heard.resize(length);
        samples.combine(beams[std::max(k - 2, 0)], first, length, heard.data());
        const double foreseen = inner(heard.data(), heard.data(), length).real();
        power += foreseen;
        if (const double given = inner(out + first, out + first, length).real(); given > 0)
            coherent += std::norm(inner(heard.data(), out + first, length)) / given;
        beams[k] = beams[k - 1];
        turn_to_strongest(samples, first, 2 * step, beams[k], heard);
        if (crowded) // `heard` now holds the output of a beam that has seen these samples
            jolt = std::max(jolt, inner(heard.data(), heard.data(), length).real() - foreseen);
    }
    const bool smooth = jolt < largest_jolt * power / steps;
    const double least = !crowded ? least_coherence
                         : smooth ? least_crowded_coherence
                                  : pure_coherence;
    if (!((smooth ? power : coherent) > least_fading_gain * fixed_power &&
          coherent > least * power))
        return false;

    const float scale = 1 / std::sqrt(static_cast<float>(signature.size()));
    for (int k = 0; k < steps; ++k) {
        const int first = k * step, length = std::min(step, samples.count - first);
        samples.combine(beams[k], first, length, out + first);
        samples.combine(beams[k + 1], first, length, heard.data());
        for (int t = 0; t < length; ++t) {
            const float share = static_cast<float>(t) / static_cast<float>(step);
            out[first + t] = scale * (out[first + t] + share * (heard[t] - out[first + t]));
        }
    }
    return true;
}

} // namespace gr::subspace
