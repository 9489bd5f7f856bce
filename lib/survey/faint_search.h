// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "air.h"

#include <deque>

namespace gr::subspace::tiles {

struct faint_signal {
    box area;
    cvector signature;
    double power = 0;
};

//! Finds what no block shows by itself. It keeps each bin's covariance for the last half second,
//! from the cells that no track has claimed, and looks for stripes with a dimension.
class faint_search
{
public:
    explicit faint_search(const grid& plane);

    //! Adds the block. With `last`, or every tenth of a second, it also searches.
    std::vector<faint_signal> add(const air& heard, bool last);

    //! After a signal has been found in these bins.
    void forget(band bins);
    //! Follows a change of the whitener. What was heard before a large one is dropped.
    void transform(const triangle_field& change);

    row memory() const;

private:
    //! [bins, n n + 1]: the packed sums of u u^H, and then the number of cells in them.
    using sums = Eigen::ArrayXXf;
    struct epoch {
        period rows;
        double noise_tolerance;
        sums cells;
    };

    void add_block(const air& heard, sums& to) const;
    void search(int epochs, std::vector<faint_signal>& found);
    std::vector<band> suspects();
    bool refine(band bins, int epochs, faint_signal& found) const;
    cmatrix covariance(band bins, band epochs, double& snapshots) const;

    grid d_grid;
    row d_epoch_rows;
    std::deque<epoch> d_epochs; //!< the newest last
    int d_since_search = 0;
    sums d_stripes, d_pairs;
};

} // namespace gr::subspace::tiles
