// SPDX-License-Identifier: GPL-3.0-or-later
#include "beams.h"

namespace gr::subspace::tiles {
namespace {

//! Writes the beam of a group's rows into those rows and bins of `out`, which covers `area`.
void copy_beam(const air& heard, int group, period rows, const lane_vector& weights,
               const box& area, sample_matrix& out)
{
    lane_vector beams(rows.size());
    heard.cells.for_each_run(group, rows, [&](const float* cells, row first, int count) {
        cell_loops().beam(heard.plane.channels, cells, count, floats(weights.data()),
                          floats(&beams[first - rows.begin]));
    });
    const band bins = area.bins & bins_of(group);
    for (int bin = bins.begin; bin < bins.end; ++bin) {
        sample* const to = &out(bin - area.bins.begin, rows.begin - area.rows.begin);
        for (row t = 0; t < rows.size(); ++t)
            to[t] = { beams[t].re[bin % group_bins], beams[t].im[bin % group_bins] };
    }
}

lanes summed_energy(const air& heard, int group, period rows, const simd::cell_nulls& nulls)
{
    lanes sum = lanes::Zero();
    heard.cells.for_each_run(group, rows, [&](const float* cells, row /*first*/, int count) {
        std::vector<lanes> energies(count / simd::rows_per_energy + 1, lanes::Zero());
        cell_loops().moments(heard.plane.channels, cells, count, nulls,
                             { nullptr, energies[0].data(), 0, false });
        for (const lanes& energy : energies)
            sum += energy;
    });
    return sum;
}

} // namespace

void beam::steer(const lane_vector& signature, const null_set& nulls)
{
    const auto n = static_cast<int>(signature.size());
    weights = signature;
    gain = passed = nulls.clear_of_twins;
    if (nulls.empty())
        return;
    nulls.apply(weights.data());
    const lanes left = squared_length(weights.data(), n) + 1e-20F;
    nulls.apply_adjoint(weights.data());
    const lanes length = normalise(weights.data(), n) + 1e-30F;
    gain *= left.square() / length;
    passed = length / left;
}

viewpoint view_of(const track& self, int group)
{
    return { &self, nullptr, self.group(group).signature.data(), self.group(group).power };
}

// With y = w^H u, the mean of u conj(y) is w + P v (w^H v), which gives the true signature v.
beam_measure measure(air& heard, int group, const box& area, const lane_vector& signature,
                     const viewpoint& view, bool with_off_beam)
{
    const int n = heard.plane.channels;
    beam_measure sums;
    sums.correction.resize(n);
    beam steered;
    lane_vector cross;
    heard.for_each_stretch(group, area, view, [&](period rows, const null_set& nulls) {
        steered.steer(signature, nulls);
        cross.assign(n, {});
        lanes power = lanes::Zero();
        lanes peak = lanes::Zero();
        heard.cells.for_each_run(group, rows, [&](const float* cells, row /*first*/, int count) {
            cell_loops().regress(n, cells, count, floats(steered.weights.data()),
                                 { floats(cross.data()), power.data(), peak.data() });
        });
        const auto count = static_cast<float>(rows.size());
        const lanes& seen = nulls.clear_of_twins;
        const lanes excess = (power - count) * seen;
        sums.excess += excess;
        sums.weighted += steered.gain * excess;
        sums.weight += steered.gain.square() * count;
        sums.gain += steered.gain * count;
        sums.leakage += nulls.leakage * count;
        constexpr float noise_peak = 7; // of a few hundred cells
        sums.peak = sums.peak.max(seen * (peak - noise_peak) / steered.gain.max(0.05F));
        if (with_off_beam)
            sums.off_beam += seen * (summed_energy(heard, group, rows, nulls.for_kernel(false)) -
                                     (n - nulls.removed_noise()) * count - excess * steered.passed);

        const lanes amplitude = steered.gain.sqrt();
        for (int i = 0; i < n; ++i) {
            cross[i] -= steered.weights[i] * lanes::Constant(count);
            cross[i] = cross[i] * amplitude;
            cross[i] -= signature[i] * excess;
        }
        nulls.apply(cross.data());
        nulls.apply_adjoint(cross.data());
        for (int i = 0; i < n; ++i)
            sums.correction[i] += cross[i];
    });
    return sums;
}

cmatrix residual_covariance(air& heard, const box& area, const viewpoint& view)
{
    const int n = heard.plane.channels;
    cmatrix sum = cmatrix::Zero(n, n);
    std::vector<lanes> sums;
    for (int g = groups_of(area.bins).begin; g < groups_of(area.bins).end; ++g) {
        sums.assign(static_cast<std::size_t>(n) * n, lanes::Zero());
        heard.for_each_stretch(g, area, view, [&](period rows, const null_set& nulls) {
            heard.cells.for_each_run(g, rows, [&](const float* cells, row /*first*/, int count) {
                cell_loops().moments(n, cells, count, nulls.for_kernel(true),
                                     { sums[0].data(), nullptr, 0, false });
            });
            nulls.add_removed_noise(lanes::Constant(static_cast<float>(rows.size())), sums.data());
        });
        sum += pooled(sums.data(), n, mask_of(area.bins, g));
    }
    return sum / (area.bins.size() * static_cast<double>(area.rows.size()));
}

double excess_power(const air& heard, const box& area)
{
    double sum = 0;
    for (int g = groups_of(area.bins).begin; g < groups_of(area.bins).end; ++g)
        sum += (summed_energy(heard, g, area.rows, {}) * mask_of(area.bins, g)).sum();
    return sum / (area.bins.size() * static_cast<double>(area.rows.size())) - heard.plane.channels;
}

sample_matrix beam_cells(air& heard, const track& self, const box& area)
{
    sample_matrix out(area.bins.size(), area.rows.size());
    beam steered;
    for (int g = groups_of(area.bins).begin; g < groups_of(area.bins).end; ++g)
        heard.for_each_stretch(g, area, view_of(self, g), [&](period rows, const null_set& nulls) {
            steered.steer(self.group(g).signature, nulls);
            copy_beam(heard, g, rows, steered.weights, area, out);
        });
    return out;
}

sample_matrix beam_cells(const air& heard, const cvector& signature, const box& area)
{
    sample_matrix out(area.bins.size(), area.rows.size());
    lane_vector weights(signature.size());
    fill(weights.data(), signature);
    for (int g = groups_of(area.bins).begin; g < groups_of(area.bins).end; ++g)
        copy_beam(heard, g, area.rows, weights, area, out);
    return out;
}

double signature_distance(air& heard, const track& a, const track& b)
{
    const int n = heard.plane.channels;
    const band shared = a.core & b.core;
    const int bin = shared.empty() ? a.core.nearest(b.core.middle()) : shared.middle();
    lane_vector first(n), second(n);
    fill(first.data(), a.signature_at(bin));
    fill(second.data(), b.signature_at(b.core.nearest(bin)));
    const int lane = bin % group_bins;
    const double plain = 1 - dot(first.data(), second.data(), n).norm()[lane];

    const row at = heard.window.nearest(a.rows.middle());
    const viewpoint view{ &a, &b, second.data(),
                          lanes::Constant(10 * static_cast<float>(a.level())) };
    double nulled = 1;
    heard.for_each_stretch(bin / group_bins, { { bin, bin + 1 }, { at, at + 1 } }, view,
                           [&](period /*rows*/, const null_set& nulls) {
                               if (nulls.empty() || n - nulls.removed_noise()[lane] < 2.5F)
                                   return; // in fewer dimensions, too many signatures look alike
                               nulls.apply(first.data());
                               nulls.apply(second.data());
                               normalise(first.data(), n);
                               normalise(second.data(), n);
                               nulled = 1 - dot(first.data(), second.data(), n).norm()[lane];
                           });
    return std::min(plain, nulled);
}

} // namespace gr::subspace::tiles
