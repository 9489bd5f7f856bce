// SPDX-License-Identifier: GPL-3.0-or-later
#include "cell_store.h"

#include <sys/mman.h>

namespace gr::subspace::tiles {
namespace {

constexpr int batch_rows = 8;        // whose spectra stay in the cache
constexpr int spectrum_padding = 16; // keeps the channels out of each other's cache sets

//! Page faults would otherwise cost more than a short survey.
float* reserve_in_huge_pages(scratch& memory, std::size_t bytes)
{
    constexpr std::size_t huge_page = 1 << 21;
    if (bytes < huge_page)
        return static_cast<float*>(memory.reserve(bytes));
    std::size_t room = bytes + huge_page;
    void* start = memory.reserve(room);
    std::align(huge_page, bytes, start, room);
#ifdef MADV_HUGEPAGE
    madvise(start, bytes, MADV_HUGEPAGE);
#endif
    return static_cast<float*>(start);
}

} // namespace

cell_store::cell_store(const grid& plane, int blocks, int workers)
    : d_grid(plane), d_transform(plane.bins), d_blocks(blocks), d_workspaces(workers)
{
    const std::size_t n = plane.channels;
    const std::size_t runs = static_cast<std::size_t>(plane.groups()) * plane.block_rows;
    for (block& each : d_blocks) {
        each.cells = reserve_in_huge_pages(each.memory, runs * n * sizeof(complex_lanes));
        each.sums.resize(runs / grid::slice_rows * n * n);
        each.energies.resize(runs / simd::rows_per_energy);
    }
    for (workspace& each : d_workspaces) {
        each.folded.resize(plane.bins);
        each.spectra.resize(batch_rows * n * (plane.bins + spectrum_padding));
    }
}

const cell_store::block& cell_store::block_of(row at) const
{
    return d_blocks[at / d_grid.block_rows % d_blocks.size()];
}

float* cell_store::cells_at(int group, row at) const
{
    const row place = static_cast<row>(group) * d_grid.block_rows + at % d_grid.block_rows;
    return block_of(at).cells + place * d_grid.channels * 2 * group_bins;
}

const lanes* cell_store::slice_sums(int group, row at) const
{
    const row slice = at % d_grid.block_rows / grid::slice_rows;
    return &block_of(at)
                .sums[(slice * d_grid.groups() + group) * d_grid.channels * d_grid.channels];
}

lanes* cell_store::energies(int group, row at)
{
    return const_cast<lanes*>(
        &block_of(at).energies[group * d_grid.block_rows / simd::rows_per_energy]);
}

simd::cell_sums cell_store::sums_at(int group, row at)
{
    return { const_cast<float*>(slice_sums(group, at)->data()), energies(group, at)->data(),
             static_cast<int>(at % d_grid.block_rows), false };
}

void cell_store::clear_slice(row first)
{
    std::fill_n(sums_at(0, first).covariance, d_grid.bins * d_grid.channels * d_grid.channels, 0.F);
    for (int group = 0; group < d_grid.groups(); ++group)
        std::fill_n(energies(group, first) + first % d_grid.block_rows / simd::rows_per_energy,
                    grid::slice_rows / simd::rows_per_energy, lanes::Zero());
}

void cell_store::fill_slice(row first, const sample* const* channels,
                            const triangle_field& whitener, int worker)
{
    constexpr float largest_power = 1e16F; // over the noise. Sums of more would overflow.
    const int n = d_grid.channels;
    const std::ptrdiff_t stride = d_grid.bins + spectrum_padding;
    const std::ptrdiff_t triangle = n * (n + 1) / 2;
    auto& [folded, spectra] = d_workspaces[worker];
    clear_slice(first);
    for (int done = 0; done < grid::slice_rows; done += batch_rows) {
        for (int i = 0; i < n; ++i)
            for (int t = 0; t < batch_rows; ++t)
                d_transform(channels[i] + static_cast<std::ptrdiff_t>(done + t) * d_grid.hop(),
                            folded.data(), &spectra[(t * n + i) * stride]);
        // A sample that is not finite reaches every bin, and its rows count as silence.
        for (int t = 0; t < batch_rows; ++t)
            for (int i = 0; i < n; ++i) {
                const float gain = whitener[i * (i + 3) / 2].re[0];
                if (!(std::norm(spectra[(t * n + i) * stride] * gain) < largest_power))
                    std::fill_n(&spectra[t * stride * n], n * stride, sample());
            }
        for (int group = 0; group < d_grid.groups(); ++group)
            cell_loops().whiten(n, reinterpret_cast<const float*>(&spectra[bins_of(group).begin]),
                                2 * stride, batch_rows, floats(&whitener[group * triangle]),
                                cells_at(group, first + done),
                                cells_at((group + 1) % d_grid.groups(), first + done),
                                sums_at(group, first + done));
    }
}

void cell_store::recount(period rows)
{
    const row first = rows.begin / d_grid.block_rows * d_grid.block_rows;
    for (row slice = first; slice < first + d_grid.block_rows; slice += grid::slice_rows) {
        clear_slice(slice);
        for (int group = 0; group < d_grid.groups(); ++group)
            for_each_run(group, rows & period{ slice, slice + grid::slice_rows },
                         [&](const float* cells, row at, int count) {
                             cell_loops().moments(d_grid.channels, cells, count, {},
                                                  sums_at(group, at));
                         });
    }
}

void cell_store::transform(period rows, const triangle_field& change)
{
    const int n = d_grid.channels;
    for (int group = 0; group < d_grid.groups(); ++group)
        for_each_run(group, rows, [&](float* cells, row /*first*/, int count) {
            cell_loops().transform(n, cells, count, floats(&change[group * n * (n + 1) / 2]));
        });
}

} // namespace gr::subspace::tiles
