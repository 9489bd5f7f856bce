// SPDX-License-Identifier: GPL-3.0-or-later
#include "envelope.h"

#include <volk/volk.h>

namespace gr::subspace {
namespace {

constexpr float most_envelope_variance = 0.02F; // of its square: what an SINR of 14 dB gives
constexpr int envelope_glance = 128;            // samples that turn most other signals away

bool has_steady_envelope(const sample* wave, int count, Eigen::ArrayXf& envelope)
{
    envelope.resize(count);
    volk_32fc_magnitude_squared_32f(envelope.data(), wave, count);
    envelope = envelope.sqrt();
    const float mean = envelope.mean();
    return (envelope - mean).square().mean() < most_envelope_variance * mean * mean;
}

} // namespace

void remove_leaks(const held_samples& samples, const std::vector<const cvector*>& others,
                  Eigen::VectorXcf& weights, sample* out)
{
    Eigen::ArrayXf envelope;
    if (others.empty() ||
        !has_steady_envelope(out + samples.count / 2, std::min(envelope_glance, samples.count / 2),
                             envelope) ||
        !has_steady_envelope(out, samples.count, envelope))
        return;
    const float level = envelope.mean();
    const Eigen::ArrayXf excess = 1 - level / envelope.max(level / 2);
    const Eigen::VectorXcf beat = Eigen::ArrayXcf::Map(out, samples.count) * excess;
    Eigen::VectorXcf other(samples.count);
    for (const cvector* other_weights : others) {
        const Eigen::VectorXcf theirs = other_weights->cast<sample>();
        samples.combine(theirs, 0, samples.count, other.data());
        const cdouble leak = 2.0 * inner(beat.data(), other.data(), samples.count) /
                             inner(other.data(), other.data(), samples.count).real();
        if (std::isfinite(std::norm(leak)))
            weights -= sample(std::conj(leak)) * theirs;
    }
    samples.combine(weights, 0, samples.count, out);
}

} // namespace gr::subspace
