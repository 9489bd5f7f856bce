// SPDX-License-Identifier: GPL-3.0-or-later
#include "waveform_maker.h"

#include <volk/volk.h>

namespace gr::subspace::tiles {
namespace {

constexpr row lead_rows = 3; // that reach into a waveform from before it

//! The core, and the skirts as far as they stand over the noise.
band passed_bins(const track& known, const grid& plane)
{
    const band widest = known.core.widened(known.core.size() + 2) & known.reach;
    band bins = known.core;
    while (bins.begin > widest.begin && known.total_power({ bins.begin - 3, bins.begin }) > 1.5)
        --bins.begin;
    while (bins.end < widest.end && known.total_power({ bins.end, bins.end + 3 }) > 1.5)
        ++bins.end;
    return bins.widened(1) & plane.all_bins();
}

} // namespace

waveform_maker::waveform_maker(const grid& plane, std::int64_t first_sample)
    : d_grid(plane), d_first_sample(first_sample),
      d_next_row(std::max<row>(first_sample / plane.hop() + 2 - lead_rows, 0))
{
}

// Once nulls have hidden a part of the track's signature, its bins no longer agree on the gain and
// phase of what is left. The common signature then serves them all. It is scaled so that what the
// nulls leave of it stays as it was.
bool waveform_maker::update_reference(const track& known, bool fading)
{
    const signature_sums& sums = known.sums;
    const bool hidden =
        sums.visible.trace().real() < (d_grid.channels - 0.3) * sums.assumed.trace().real();
    if (fading || (!hidden && d_reference.size() == 0) || !(sums.snapshots > 0)) {
        if (fading)
            d_reference.resize(0);
        return d_reference.size() > 0;
    }
    if (d_reference.size() == 0)
        d_reference = known.signature_at(known.strongest_bin());
    const cvector common = common_signature(known).vector;
    const cvector seen = sums.visible.lazyProduct(common);
    const double before = d_reference.dot(sums.visible.lazyProduct(d_reference).eval()).real();
    const double gain = std::clamp(std::sqrt(before / seen.dot(common).real()), 0.5, 2.0);
    d_reference =
        common * std::polar(std::isfinite(gain) ? gain : 1, std::arg(seen.dot(d_reference)));
    return true;
}

// The weights w null the others in each bin, and are scaled so that w^H b = 1. b is the track's
// signature in that bin; or, where nulls hide a part of that, the one that is common to all bins.
void waveform_maker::add(air& heard, const noise_floor& noise, const track& known, row end,
                         period stored)
{
    const int n = d_grid.channels;
    const box area{ passed_bins(known, d_grid), { d_next_row, end } };
    if (area.rows.empty())
        return;
    d_next_row = end;
    sample_matrix& cells = d_waiting
                               .emplace_back(beam_rows{
                                   area, sample_matrix::Zero(area.rows.size(), area.bins.size()) })
                               .cells;

    if (d_scale_bin < 0)
        d_scale_bin = known.core.middle();
    const auto amplitude = static_cast<float>(noise.root(d_scale_bin).norm() / n);
    const bool shadowed = update_reference(known, known.fading_until > heard.block.begin);
    lane_vector signature(n), reference(n), beams;
    beam steered;
    const auto steer = [&](int g, const auto& use) {
        if (groups_of(known.reach).holds(g))
            signature = known.group(g).signature;
        else
            fill(signature.data(), known.signature_at(bins_of(g).middle()));
        const viewpoint view{ &known, nullptr, signature.data(), lanes::Zero(), 0, true };
        heard.for_each_stretch(g, { area.bins, area.rows & stored }, view,
                               [&](period rows, const null_set& nulls) {
                                   steered.steer(signature, nulls);
                                   use(rows);
                               });
    };

    if (shadowed)
        fill(reference.data(), d_reference);
    for (int g = groups_of(area.bins).begin; g < groups_of(area.bins).end; ++g)
        steer(g, [&](period rows) {
            constexpr float least_gain = 0.003F; // under which a bin holds only noise
            const complex_lanes gain =
                dot(steered.weights.data(), (shadowed ? reference : signature).data(), n);
            for (complex_lanes& entry : steered.weights)
                entry = entry * gain * lanes(amplitude / (gain.norm() + least_gain));
            beams.resize(rows.size());
            heard.cells.for_each_run(g, rows, [&](const float* from, row first, int count) {
                cell_loops().beam(n, from, count, floats(steered.weights.data()),
                                  floats(&beams[first - rows.begin]));
            });
            const band bins = area.bins & bins_of(g);
            for (row t = 0; t < rows.size(); ++t) {
                sample* const to =
                    &cells(rows.begin - area.rows.begin + t, bins.begin - area.bins.begin);
                for (int k = 0, lane = bins.begin % group_bins; k < bins.size(); ++k, ++lane)
                    to[k] = { beams[t].re[lane], beams[t].im[lane] };
            }
        });
}

void waveform_maker::choose_format(double middle_bin)
{
    constexpr int guard_bins = 2; // for the window's main lobe
    constexpr int fewest_bins = 16;
    d_middle_bin = middle_bin;
    d_centre_bin = static_cast<int>(std::lround(middle_bin));
    int half = 0;
    for (const beam_rows& part : d_waiting)
        half = std::max(
            { half, d_centre_bin - part.area.bins.begin, part.area.bins.end - d_centre_bin });
    int bins = fewest_bins;
    while (bins < 2 * (half + guard_bins) && bins < d_grid.bins)
        bins *= 2;
    d_bank.emplace(bins);
    const row first_row = d_waiting.empty() ? d_next_row : d_waiting[0].area.rows.begin;
    const std::int64_t bank_begins = (first_row - 2 - synthesis_bank::delay_hops) * d_grid.hop();
    d_to_drop = (d_first_sample - bank_begins) / (d_grid.bins / bins);
}

void waveform_maker::synthesise(const sample* spectrum)
{
    d_ready.resize(d_ready.size() + d_bank->hop());
    d_bank->push(spectrum, &d_ready[d_ready.size() - d_bank->hop()]);
}

std::optional<waveform_piece> waveform_maker::take(double middle_bin, std::uint64_t samples,
                                                   bool last)
{
    constexpr double settling_s = 1;
    constexpr Eigen::Index most_waiting_cells = 1 << 20;
    Eigen::Index waiting = 0;
    for (const beam_rows& part : d_waiting)
        waiting += part.cells.size();
    if (!d_bank && !last && static_cast<double>(samples) < settling_s * d_grid.sample_rate &&
        waiting < most_waiting_cells)
        return std::nullopt;
    if (!d_bank)
        choose_format(middle_bin);

    const int bins = d_bank->bins();
    const int decimation = d_grid.bins / bins;
    const auto scale = static_cast<float>(1 / std::sqrt(decimation));
    Eigen::RowVectorXcf spectrum(bins);
    for (const auto& [area, cells] : d_waiting) {
        // At the full rate the bins go round, as frequencies do.
        const band kept =
            decimation == 1 ? area.bins
                            : area.bins & band{ d_centre_bin - bins / 2, d_centre_bin + bins / 2 };
        const int first = (kept.begin - d_centre_bin + bins / 2 + bins) % bins;
        const int unwrapped = std::min(kept.size(), bins - first);
        spectrum.setZero();
        for (row t = 0; t < area.rows.size(); ++t) {
            const float gain =
                (area.rows.begin + t) * (d_centre_bin - d_grid.hop()) % 2 == 0 ? scale : -scale;
            if (!kept.empty()) {
                const auto from = cells.row(t).segment(kept.begin - area.bins.begin, kept.size());
                spectrum.segment(first, unwrapped) = from.head(unwrapped) * gain;
                spectrum.head(kept.size() - unwrapped) = from.tail(kept.size() - unwrapped) * gain;
            }
            synthesise(spectrum.data());
        }
    }
    d_waiting.clear();
    const std::uint64_t wanted = (samples + decimation - 1) / decimation - d_given;
    while (last && d_ready.size() < d_to_drop + wanted)
        synthesise(nullptr);

    const auto dropped =
        std::min<std::int64_t>(d_to_drop, static_cast<std::int64_t>(d_ready.size()));
    const auto count =
        static_cast<std::int64_t>(std::min<std::uint64_t>(d_ready.size() - dropped, wanted));
    waveform_piece piece{ d_grid.sample_rate / decimation, d_grid.offset_hz(d_middle_bin), d_given,
                          last, std::vector<sample>(count) };
    shift_frequency(d_ready.data() + dropped, piece.samples.data(), count,
                    (d_centre_bin - d_middle_bin) / bins, d_given);
    d_ready.erase(d_ready.begin(), d_ready.begin() + dropped + count);
    d_to_drop -= dropped;
    d_given += count;
    return count > 0 || last ? std::optional(std::move(piece)) : std::nullopt;
}

void shift_frequency(const sample* in, sample* out, std::size_t count, double cycles_per_sample,
                     std::uint64_t first)
{
    constexpr std::size_t run = 4096; // over which a phase in float stays exact enough
    const sample step(std::polar(1.0, 2 * pi * cycles_per_sample));
    for (std::size_t done = 0; done < count; done += run) {
        sample phase(
            std::polar(1.0, 2 * pi * cycles_per_sample * static_cast<double>(first + done)));
        volk_32fc_s32fc_x2_rotator_32fc(out + done, in + done, step, &phase,
                                        std::min(run, count - done));
    }
}

} // namespace gr::subspace::tiles
