// SPDX-License-Identifier: GPL-3.0-or-later
#include "residual_map.h"

#include "noise_fit.h"

namespace gr::subspace::tiles {
namespace {

//! The mean power that so many snapshots of unit noise pass as seldom as a Gaussian passes
//! `sigmas`, by Wilson and Hilferty's cube.
double power_limit(double snapshots, double sigmas)
{
    return std::pow(1 - 1 / (9 * snapshots) + sigmas / (3 * std::sqrt(snapshots)), 3);
}

} // namespace

residual_map::residual_map(air& heard)
    : d_air(heard), d_tiles(heard.plane.block_rows / tile, heard.plane.bins / tile),
      d_dismissed(d_tiles), d_floors(Eigen::ArrayXf::Ones(d_tiles.cols())), d_tall(d_tiles),
      d_wide(d_tiles)
{
}

void residual_map::begin()
{
    d_first_row = d_air.block.begin / d_air.plane.block_rows * d_air.plane.block_rows;
    const period whole{ d_air.block.begin, d_air.block.end / tile * tile };
    d_tiles.setOnes();
    d_dismissed.setZero();
    constexpr float floor_kept = 0.98F;
    d_floors = 1 + floor_kept * (d_floors - 1);
    for (int group = 0; group < d_air.plane.groups(); ++group) {
        period nulled{ whole.end, whole.begin };
        for (const track* known : d_air.tracks_in(group))
            if (d_air.nulled_rows(*known).meets(whole))
                nulled = nulled | d_air.nulled_rows(*known);
        null_group(group,
                   period{ nulled.begin / tile * tile, (nulled.end / tile + 1) * tile } & whole);
        copy_group(group, whole);
    }
}

void residual_map::null_group(int group, period rows)
{
    if (rows.empty())
        return;
    lanes* const energies = d_air.cells.energies(group, rows.begin);
    std::fill_n(energies + (rows.begin - d_first_row) / tile, rows.size() / tile, lanes::Zero());
    d_air.for_each_stretch(
        group, { bins_of(group), rows }, {}, [&](period part, const null_set& nulls) {
            d_air.cells.for_each_run(group, part, [&](const float* cells, row first, int count) {
                cell_loops().moments(
                    d_air.plane.channels, cells, count, nulls.for_kernel(true),
                    { nullptr, energies->data(), static_cast<int>(first - d_first_row), false });
            });
            const lanes removed = nulls.removed_noise();
            for (row t = part.begin; t < part.end && !nulls.empty(); t = (t / tile + 1) * tile)
                energies[(t - d_first_row) / tile] +=
                    removed * static_cast<float>(std::min(part.end, (t / tile + 1) * tile) - t);
        });
}

void residual_map::copy_group(int group, period rows)
{
    constexpr int across = group_bins / tile;

    const lanes* const energies = d_air.cells.energies(group, rows.begin);
    for (int k = 0; k < across; ++k) {
        const float scale = 1 / (static_cast<float>(tile * tile * d_air.plane.channels) *
                                 d_floors[group * across + k]);
        float* const to = &d_tiles(0, group * across + k);
        const float* const dismissed = &d_dismissed(0, group * across + k);
        for (row t = (rows.begin - d_first_row) / tile; t < (rows.end - d_first_row) / tile; ++t) {
            const float* const from = energies[t].data() + k * tile;
            to[t] = dismissed[t] > 0 ? 1 : scale * (from[0] + from[1] + from[2] + from[3]);
        }
    }
}

void residual_map::refresh(const box& area)
{
    const period rows = period{ area.rows.begin / tile * tile, (area.rows.end / tile + 1) * tile } &
                        period{ d_air.block.begin, d_air.block.end / tile * tile };
    for (int g = groups_of(area.bins).begin; !rows.empty() && g < groups_of(area.bins).end; ++g) {
        null_group(g, rows);
        copy_group(g, rows);
    }
}

void residual_map::raise_floor(const box& area)
{
    constexpr float highest = 30;
    for (int c = area.bins.begin / tile;
         c < area.bins.end / tile && area.bins.size() <= 2 * group_bins; ++c) {
        const float usual =
            quantile_of(std::vector(d_tiles.col(c).begin(), d_tiles.col(c).end()), 0.5);
        const float rise = std::clamp(usual, 1.F, highest / d_floors[c]);
        d_floors[c] *= rise;
        d_tiles.col(c) /= rise;
    }
}

void residual_map::dismiss(const box& area)
{
    const period rows = area.rows & d_air.block;
    if (rows.empty())
        return;
    const auto down =
        Eigen::seq((rows.begin - d_first_row) / tile, (rows.end - 1 - d_first_row) / tile);
    const auto across = Eigen::seq(area.bins.begin / tile, (area.bins.end - 1) / tile);
    d_dismissed(down, across) = 1;
    d_tiles(down, across) = 1;
}

bool residual_map::still_stands(const seed& found) const
{
    const box& area = found.area;
    const double power = d_tiles
                             .block((area.rows.begin - d_first_row) / tile, area.bins.begin / tile,
                                    (area.rows.size() + tile - 1) / tile, area.bins.size() / tile)
                             .mean();
    // One that has lost much of its power is no longer the strongest, and waits for the next round.
    return power > found.limit && power - 1 > found.excess / 4;
}

std::vector<seed> residual_map::seeds()
{
    // The noise model is good to this share of the power. A short tile is measured against the rest
    // of its block instead.
    const float model_error = 0.03F + 0.1F / static_cast<float>(d_air.plane.channels);
    std::vector<seed> found;
    d_tall = d_tiles;
    for (Eigen::Index down = d_tiles.rows(), height = tile; down > 0; down /= 4, height *= 4) {
        for (Eigen::Index c = 0; c < d_tall.cols() && height > tile; ++c)
            for (Eigen::Index t = 0; t < down; ++t)
                d_tall(t, c) = d_tall.col(c).segment<4>(4 * t).sum() / 4;
        d_wide.topRows(down) = d_tall.topRows(down);
        for (int across = static_cast<int>(d_tiles.cols()), width = tile; across > 0;
             across /= 2, width *= 2) {
            // A seed only has to be worth a closer look. The wide tiles are few, so more of them
            // may be.
            const double sigmas = across <= 8 && down >= 16 ? 3.8 : 5.3;
            const auto chance = static_cast<float>(power_limit(
                d_air.plane.channels * snapshots_in(width, static_cast<double>(height)), sigmas));
            for (int c = 0; c < across; ++c) {
                auto column = d_wide.col(c).head(down);
                if (width > tile)
                    column = (d_wide.col(2 * c).head(down) + d_wide.col(2 * c + 1).head(down)) / 2;
                if (column.maxCoeff() <= (1 + chance) / 2)
                    continue;
                const float limit =
                    chance *
                    (down < 16 ? 1 + model_error
                               : std::clamp(column.mean(), across <= 8 ? 1 - (chance - 1) / 2 : 1,
                                            1 + model_error));
                Eigen::Index t = 0;
                const float power = column.maxCoeff(&t);
                const period rows{ d_first_row + t * height, d_first_row + (t + 1) * height };
                if (power > limit)
                    found.push_back({ { { c * width, (c + 1) * width }, rows }, limit, power - 1 });
            }
        }
    }
    std::stable_sort(found.begin(), found.end(),
                     [](const seed& a, const seed& b) { return a.excess > b.excess; });
    return found;
}

} // namespace gr::subspace::tiles
