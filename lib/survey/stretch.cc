// SPDX-License-Identifier: GPL-3.0-or-later
#include "stretch.h"

#include <gnuradio/subspace/interruption.h>

namespace gr::subspace::tiles {
namespace {

constexpr int overlap_hops = 3; // between the samples of one batch of rows and the next
constexpr double longest_batch_s = 0.07;

} // namespace

stretch::stretch(const grid& plane, cmatrix sky, double power, int kept_blocks, worker_pool& pool,
                 hooks calls)
    : d_grid(plane), d_kept_blocks(kept_blocks),
      // At low rates, waiting for a whole block would make announcements late.
      d_batch_rows(pool.size() > 1 && plane.block_rows <= plane.rows_in(longest_batch_s)
                       ? plane.block_rows
                       : grid::slice_rows),
      d_pool(pool), d_calls(std::move(calls)),
      d_cells(plane, kept_blocks + (pool.size() > 1), pool.size()),
      d_noise(plane, std::move(sky), power), d_watch(plane, d_cells, d_noise),
      d_batch(plane.channels, (d_batch_rows + overlap_hops) * plane.hop()),
      d_held(grid::first_whole_row * plane.hop())
{
    d_batch.leftCols(static_cast<Eigen::Index>(d_held)).setZero();
}

period stretch::stored() const
{
    const row block = d_watch.heard().block.begin / d_grid.block_rows;
    const row end = d_final_samples == UINT64_MAX ? (block + 1) * d_grid.block_rows : d_next_row;
    return { std::max<row>(block + 1 - d_kept_blocks, 0) * d_grid.block_rows, end };
}

void stretch::push(const sample* const* channels, std::size_t count)
{
    const std::size_t needed = d_batch.cols();
    const std::size_t overlap = static_cast<std::size_t>(overlap_hops) * d_grid.hop();
    std::vector<const sample*> batch(d_grid.channels);
    for (int i = 0; i < d_grid.channels; ++i)
        batch[i] = &d_batch(i, 0);
    d_samples += count;
    for (std::size_t done = 0; done < count;) {
        check_interruption();
        if (done >= d_held && count - done >= needed - d_held) {
            // The samples that are held are in this piece too, so the batches are read in place.
            for (done -= d_held; count - done >= needed; done += needed - overlap) {
                check_interruption();
                make_batch(channels, done);
            }
            d_held = 0;
        }
        const std::size_t taken = std::min(count - done, needed - d_held);
        for (int i = 0; i < d_grid.channels; ++i)
            std::copy_n(channels[i] + done, taken, &d_batch(i, static_cast<Eigen::Index>(d_held)));
        d_held += taken;
        done += taken;
        if (d_held == needed) {
            make_batch(batch.data(), 0);
            d_batch.leftCols(overlap) = d_batch.rightCols(overlap);
            d_held = overlap;
        }
    }
}

void stretch::make_batch(const sample* const* channels, std::size_t offset)
{
    // A block is analysed once another is sure to follow it.
    const bool analysing = !d_waiting.empty() && d_whole_rows > d_waiting.end;
    d_pool.for_each(d_batch_rows / grid::slice_rows + analysing, [&](int task, int worker) {
        if (analysing && task-- == 0)
            return analyse_waiting(false);
        std::vector<const sample*> from(channels, channels + d_grid.channels);
        for (const sample*& channel : from)
            channel += offset + static_cast<std::size_t>(task) * grid::slice_rows * d_grid.hop();
        d_cells.fill_slice(d_next_row + static_cast<row>(task) * grid::slice_rows, from.data(),
                           d_noise.whitener(), worker);
    });
    d_next_row += d_batch_rows;
    if (d_next_row % d_grid.block_rows == 0)
        end_block();
}

void stretch::end_block()
{
    const period block{ d_next_row - d_grid.block_rows, d_next_row };
    const period whole = block & period{ grid::first_whole_row, d_whole_rows };
    if (whole.empty())
        return;
    if (!(whole == block))
        d_cells.recount(whole);
    const period kept{
        std::max<row>(block.end - static_cast<row>(d_kept_blocks) * d_grid.block_rows, 0), block.end
    };
    const bool worth_a_fit = !d_noise.fitted() || 2 * whole.size() > block.size();
    if (const auto change = worth_a_fit ? d_noise.update(d_cells, whole, kept) : std::nullopt)
        d_watch.transform(*change);
    if (d_noise.fitted())
        d_waiting = whole;
}

void stretch::analyse_waiting(bool last)
{
    d_calls.before_analysis(d_waiting);
    d_watch.analyse(std::exchange(d_waiting, {}), last);
    if (last)
        d_final_samples = d_samples;
    d_calls.after_analysis();
}

void stretch::finish()
{
    const std::uint64_t samples = d_samples;
    d_whole_rows = static_cast<row>(samples / d_grid.hop()) + 1;
    const std::vector<sample> silence(d_batch.cols());
    const std::vector<const sample*> channels(d_grid.channels, silence.data());
    while (d_next_row < d_whole_rows + grid::first_whole_row || d_next_row % d_grid.block_rows != 0)
        push(channels.data(), d_batch.cols() - d_held);
    d_samples = samples;
    if (!d_waiting.empty())
        analyse_waiting(true);
}

} // namespace gr::subspace::tiles
