// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "band_watch.h"
#include "common/worker_pool.h"

#include <functional>

namespace gr::subspace::tiles {

//! Takes an unbroken stream through the filter bank, and has each block analysed.
//!
//! With several threads, the next block's cells are made while one is analysed. The noise is fitted
//! between the two in either case, so the results are the same.
class stretch
{
public:
    struct hooks {
        std::function<void(period block)> before_analysis;
        std::function<void()> after_analysis;
    };

    //! `power` is roughly that of the samples. `kept_blocks` stay at hand, the analysed one
    //! included.
    stretch(const grid& plane, cmatrix sky, double power, int kept_blocks, worker_pool& pool,
            hooks calls);

    void push(const sample* const* channels, std::size_t count);
    void finish();

    air& heard() { return d_watch.heard(); }
    cell_store& cells() { return d_cells; }
    const noise_floor& noise() const { return d_noise; }
    const band_watch& watch() const { return d_watch; }
    //! The rows whose cells are at hand for the analysis.
    period stored() const;
    //! Its length once the last block has been analysed, and UINT64_MAX till then.
    std::uint64_t final_samples() const { return d_final_samples; }

private:
    void make_batch(const sample* const* channels, std::size_t offset);
    void end_block();
    void analyse_waiting(bool last);

    grid d_grid;
    int d_kept_blocks;
    int d_batch_rows;
    worker_pool& d_pool;
    hooks d_calls;
    cell_store d_cells;
    noise_floor d_noise;
    band_watch d_watch;

    sample_matrix d_batch; //!< the samples of the next rows, where they did not come in one piece
    std::size_t d_held;
    std::uint64_t d_samples = 0;
    std::uint64_t d_final_samples = UINT64_MAX;
    row d_next_row = 0;
    row d_whole_rows = INT64_MAX; //!< where the rows end that the stream fills
    period d_waiting;             //!< whole rows that have not been analysed
};

} // namespace gr::subspace::tiles
