// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "bands/filter_bank.h"
#include "common/scratch.h"
#include "grid.h"

#include <memory>

namespace gr::subspace::tiles {

//! A lower triangular matrix in each bin: [groups, n (n + 1) / 2].
using triangle_field = std::vector<complex_lanes>;

//! A Hermitian matrix in each bin: [groups, n n].
using covariance_field = std::vector<lanes>;

//! The cells of the last few blocks, whitened, so that the noise has the covariance I.
class cell_store
{
public:
    cell_store(const grid& plane, int blocks, int workers);

    //! Makes the `slice_rows` rows from `first` on, of the samples from (first - 4) hop on. Workers
    //! may fill different slices at once, while older blocks are read.
    void fill_slice(row first, const sample* const* channels, const triangle_field& whitener,
                    int worker);

    //! Makes a block's sums afresh, of these rows alone.
    void recount(period rows);

    //! Multiplies the cells of these rows by `change`.
    void transform(period rows, const triangle_field& change);

    //! Calls `use(cells, first row, count)` for each contiguous run.
    template <class Use>
    void for_each_run(int group, period rows, Use use) const
    {
        for (row first = rows.begin; first < rows.end;) {
            const row end = std::min(rows.end, (first / d_grid.block_rows + 1) * d_grid.block_rows);
            use(cells_at(group, first), first, static_cast<int>(end - first));
            first = end;
        }
    }

    //! The sum of u u^H over the slice that holds a row.
    const lanes* slice_sums(int group, row at) const;

    //! The sums of |u|^2 over each four rows of the block that holds a row.
    lanes* energies(int group, row at);

private:
    struct block {
        scratch memory;
        float* cells = nullptr;      //!< [groups, rows]
        covariance_field sums;       //!< [slices, groups]
        std::vector<lanes> energies; //!< [groups, rows / 4]
    };
    struct workspace {
        aligned_samples folded;
        aligned_samples spectra; //!< [batch, channels, stride]
    };

    const block& block_of(row at) const;
    float* cells_at(int group, row at) const;
    simd::cell_sums sums_at(int group, row at);
    void clear_slice(row first);

    grid d_grid;
    bin_transform d_transform;
    std::vector<block> d_blocks;
    std::vector<workspace> d_workspaces;
};

} // namespace gr::subspace::tiles
