// SPDX-License-Identifier: GPL-3.0-or-later
#include "band_watch.h"

#include "growth.h"
#include "untangling.h"
#include "waveform_tests.h"

#include <gnuradio/subspace/interruption.h>

namespace gr::subspace::tiles {
namespace {

constexpr int fading_blocks = 4; // for which an echo leaves a signature counted as turning

} // namespace

band_watch::band_watch(const grid& plane, cell_store& cells, const noise_floor& noise)
    : d_air(plane, cells), d_noise(noise), d_residual(d_air), d_faint(plane)
{
}

void band_watch::transform(const triangle_field& change)
{
    for (const auto& known : d_air.tracks)
        known->transform(change);
    d_faint.transform(change);
}

void band_watch::analyse(period block, bool last)
{
    d_air.window = { d_air.block.empty() ? block.begin : d_air.block.begin, block.end };
    d_air.block = block;
    d_air.noise_tolerance = d_noise.tolerance();
    d_last_block = last;
    const std::vector<box> postponed = std::exchange(d_postponed, {});
    follow_known();
    explain_residual();
    for (const box& area : postponed)
        try_seed(area);
    settle();
    for (const faint_signal& signal : d_faint.add(d_air, last))
        add_faint(signal);
}

void band_watch::follow_known()
{
    // A strong transmission that has ended still has to account for its skirts in the faint search.
    const auto forgotten = [&](const std::unique_ptr<track>& known) {
        const bool done =
            known->reported || (known->kind != role::transmission && known->state.over);
        const bool lingers =
            known->kind == role::transmission && known->rows.size() > grid::slice_rows / 2;
        return known->gone || known->postponed ||
               (done && known->rows.end + (lingers ? d_faint.memory() : 0) < d_air.window.begin);
    };
    auto& tracks = d_air.tracks;
    tracks.erase(std::remove_if(tracks.begin(), tracks.end(), forgotten), tracks.end());
    for (const auto& known : tracks) {
        known->fresh = known->disturbed = false;
        for (int g = groups_of(known->reach).begin; g < groups_of(known->reach).end; ++g)
            known->group(g).leak.setConstant(signature_tolerance);
        known->resumed = known->state;
    }
    d_air.index_all();
    for (const auto& known : tracks)
        if (!known->state.over)
            follow(d_air, *known);
    for (const auto& known : tracks)
        if (!known->state.over && known->kind == role::transmission && !known->heard_alone)
            separate(*known);
    d_residual.begin();
}

// A track that has been overlapped all its life has its signature refined, less often as that
// becomes good. If the other has ended in this block, its beam may have mistaken this one for it.
void band_watch::separate(track& known)
{
    constexpr double good_enough = 3000;
    const row blocks = d_air.block.begin / d_air.plane.block_rows;
    const row age = (d_air.block.begin - known.rows.begin) / d_air.plane.block_rows;
    const bool due = (known.separation < good_enough && age <= 16) || blocks % 8 == 0;
    const period rows = d_air.plane.block_rows < 256 ? d_air.window : d_air.block;
    for (track* other : d_air.meeting({ known.core, d_air.block }, &known))
        if (other->kind == role::transmission && other->core.meets(known.core) &&
            (other->heard_alone || other->rows.begin < known.rows.begin ||
             (other->rows.begin == known.rows.begin && other->level() >= known.level())) &&
            (find_survivor(d_air, known, *other) || (due && untangle(d_air, known, *other, rows))))
            for (track* each : { &known, other })
                if (!each->resumed.over)
                    follow(d_air, *each);
}

void band_watch::explain_residual()
{
    const auto open = std::count_if(d_air.tracks.begin(), d_air.tracks.end(),
                                    [](const auto& known) { return !known->state.over; });
    int allowed = std::min<int>(most_seeds_per_block, most_open_tracks - static_cast<int>(open));
    for (std::vector<seed> seeds; !(seeds = d_residual.seeds()).empty();) {
        bool tried = false;
        for (const seed& tile : seeds) {
            if (!d_residual.still_stands(tile))
                continue;
            if (allowed-- <= 0) {
                ++d_crowded_blocks;
                return;
            }
            check_interruption();
            tried = true;
            const box area{ tile.area.bins, tile.area.rows & d_air.block };
            try_seed(area);
            // What a track has not explained in its own seed, a second one would not either.
            if (d_residual.still_stands(
                    { tile.area, std::max(tile.limit, 1 + 0.9 * tile.excess), 0 }))
                d_residual.dismiss(area);
        }
        if (!tried)
            return;
    }
}

void band_watch::try_seed(const box& area)
{
    auto [found, looked_at] = grow(d_air, area);
    if (!found) {
        d_residual.raise_floor(area);
        d_residual.dismiss(looked_at);
    } else if (found->is_brief() && found->rows.end + 2 >= d_air.block.end && !d_last_block) {
        // It is nulled for now. The next block will show whether it is a pulse or a beginning.
        d_postponed.push_back(area);
        track& young = *add(std::move(found));
        young.kind = role::skirt;
        young.postponed = true;
        refresh(young);
        d_residual.dismiss(looked_at);
        for (track* other : d_air.meeting(looked_at, &young))
            other->disturbed = true;
    } else {
        track& young = *add(std::move(found));
        young.keyed = keys_up(d_air, young);
        for (track* wide : d_air.meeting({ young.core, young.rows }, &young))
            if (!young.is_brief() && !wide->is_brief() && !wide->state.over &&
                wide->core.size() > 2 * young.reach.size() &&
                bridge(*wide, young, wide->settled_from > d_air.block.begin)) {
                for (int pass = 0; pass < 2; ++pass)
                    learn(d_air, young, young.rows, false);
                d_residual.refresh({ young.reach, d_air.block });
            }
        place(young);
    }
}

track* band_watch::add(std::unique_ptr<track> found)
{
    track& young = *d_air.tracks.emplace_back(std::move(found));
    young.settled_from = d_air.block.end + d_air.plane.block_rows;
    // In the outermost bins the band's two ends meet, and mix their signatures.
    constexpr int seam = 2;
    if (young.core.end <= seam || young.core.begin >= d_air.plane.bins - seam ||
        in_one_channel(young))
        young.kind = role::receiver;
    d_air.index(young);
    return &young;
}

bool band_watch::in_one_channel(const track& young) const
{
    constexpr double nearly_all = 0.95; // of its power, over each channel's noise
    const int bin = young.strongest_bin();
    const cmatrix root = d_noise.root(bin);
    const rvector shares =
        (root * young.signature_at(bin)).cwiseAbs2().cwiseQuotient(root.rowwise().squaredNorm());
    // A fade leaves one of two or three antennas alone too often.
    return d_air.plane.channels > 3 &&
           shares.maxCoeff() > (nearly_all - young.signature_error()) * shares.sum() &&
           d_air.meeting({ young.core, young.rows }).empty();
}

void band_watch::refresh(const track& changed)
{
    d_residual.refresh({ changed.reach, d_air.nulled_rows(changed) });
}

// Decides what a track that has not been announced is, now that it is nulled for the others.
void band_watch::place(track& young)
{
    const auto [relation, host] = find_relative(d_air, young);
    if (relation == kin::same) {
        const bool keep_host =
            host->announced || young.fresh || host->rows.begin <= young.rows.begin;
        track& whole = keep_host ? *host : young;
        join(d_air, whole, keep_host ? young : *host);
        refresh(whole);
        if (!whole.announced)
            place(whole);
        return;
    }
    if (relation == kin::echo) {
        // All of its dimensions are the host's for this block, and it is followed by its whole
        // power.
        const double share = young.total_power() / host->total_power(young.core);
        const bool throughout = 3 * (young.core & host->core).size() > host->core.size();
        const band bins = throughout ? host->reach : young.reach & host->reach;
        for (int g = groups_of(bins).begin; g < groups_of(bins).end; ++g)
            host->group(g).leak = host->group(g).leak.max(
                mask_of(bins, g) * static_cast<float>(std::min(10 * share, 1.0)));
        young.gone = true;
        if (throughout && share > 0.02) {
            const bool was_fading = host->fading_until > d_air.block.begin;
            host->fading_until = d_air.block.end + fading_blocks * d_air.plane.block_rows;
            if (!was_fading && !host->fresh)
                follow(d_air, *host);
            else if (!was_fading)
                trace(d_air, *host, host->rows);
        }
        d_residual.refresh({ bins, d_air.nulled_rows(*host) });
        return;
    }
    if (relation == kin::skirt) {
        const bool lasts =
            !young.is_brief() && !host->reported && young.reach.gap_to(host->reach) < group_bins &&
            2 * (young.rows & host->rows & d_air.block).size() > (host->rows & d_air.block).size();
        if (young.fresh)
            d_residual.dismiss({ young.core, young.rows });
        young.kind = role::skirt;
        young.state.over = true;
        if (lasts) {
            host->take_bins(young);
            d_air.index(*host);
            young.gone = true;
        }
    } else if (relation == kin::image) {
        young.kind = role::image;
    }
    if (young.fresh) {
        if (young.kind == role::transmission)
            meet_neighbours(young);
        refresh(young);
        if (young.rows.size() > grid::slice_rows / 2)
            d_faint.forget(young.reach);
    }
}

void band_watch::meet_neighbours(track& young)
{
    const box around{ young.reach, young.rows.widened(d_air.plane.pause()) };
    for (track* other : d_air.meeting(around, &young)) {
        // Only what is not much weaker can have held it on, or have been taken for it.
        if (other->reported || other->kind == role::skirt ||
            young.total_power(other->core) * 30 < other->total_power(other->core))
            continue;
        other->disturbed = true;
        if (other->fading_until > d_air.block.begin)
            other->heard_alone = false;
        if (untangle(d_air, young, *other, d_air.window)) {
            young.disturbed = true;
            for (track* each : { &young, other })
                if (each->fresh)
                    learn(d_air, *each, each->rows & d_air.window, false);
            refresh(*other);
        }
    }
}

// With all signals of the block known, each track's ends are looked at again, and its rows counted.
void band_watch::settle()
{
    for (const auto& known : d_air.tracks) {
        if (known->gone || !known->disturbed || (known->resumed.over && !known->fresh))
            continue;
        if (known->fresh)
            known->gone = !trace(d_air, *known, known->rows);
        else
            follow(d_air, *known);
    }
    for (const auto& known : d_air.tracks) {
        const period rows =
            known->rows & period{ known->measured_until, d_air.block.end } & d_air.window;
        if (known->gone || known->reported || known->kind == role::skirt || rows.empty())
            continue;
        learn(d_air, *known, rows, true);
        add_fine_spectrum(d_air, *known, rows);
        find_margins(d_air, *known);
        if (!known->fresh)
            known->trim_reach();
    }
    for (const auto& known : d_air.tracks)
        if (!known->gone && !known->announced && known->kind == role::transmission &&
            known->settled_from + d_air.plane.block_rows > d_air.block.begin) {
            known->fresh = false;
            if (known->settled_from > d_air.block.begin &&
                (known->settled_from <= d_air.block.end || d_last_block))
                find_turning(d_air, *known);
            place(*known);
        }
}

void band_watch::add_faint(const faint_signal& signal)
{
    auto found = std::make_unique<track>(signal.area, signal.signature, signal.power);
    found->faint = true;
    found->set_reach(signal.area.bins.widened(1) & d_air.plane.all_bins());
    // Its ends lie within the first and the last epoch, or in the window if it can be traced there.
    const period rows = signal.area.rows;
    const row from = std::max(rows.end - d_air.plane.block_rows, d_air.window.begin);
    found->resumed = { true, false, 0, from, std::min(from, rows.end), 0 };
    if (rows.begin < d_air.window.begin + d_air.plane.block_rows || !trace(d_air, *found, rows))
        follow(d_air, *found);
    found->rows.end =
        std::max(found->rows.end, found->state.over ? rows.end - grid::slice_rows : 0);

    found->measured_until = found->rows.end;
    found->measured_rows = static_cast<double>(found->rows.size());
    const box area{ signal.area.bins, found->rows };
    for (int g = groups_of(area.bins).begin; g < groups_of(area.bins).end; ++g) {
        track_group& group = found->group(g);
        group.energy = group.power * static_cast<float>(found->measured_rows);
        group.certainty = group.energy * static_cast<float>(signal.power / (1 + signal.power) / 2);
    }
    const double energy = signal.power * area.bins.size() * found->measured_rows;
    const cmatrix outer = energy * signal.signature * signal.signature.adjoint();
    found->sums = { outer, cmatrix::Identity(outer.rows(), outer.cols()) * energy, outer,
                    snapshots_in(area) };
    place(*add(std::move(found)));
}

} // namespace gr::subspace::tiles
