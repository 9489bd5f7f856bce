// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "cell_store.h"
#include "noise_fit.h"

#include <optional>

namespace gr::subspace::tiles {

//! Keeps the whitener of each bin, and fits it again now and then, or when the receiver changes.
class noise_floor
{
public:
    //! `sky` as for `fit_noise`. `power` is roughly that of the samples.
    noise_floor(const grid& plane, cmatrix sky, double power);

    const triangle_field& whitener() const { return d_whitener; }

    //! Looks at a block's whole rows. If it fits anew, it whitens the `kept` rows again, and
    //! returns what turns the old coordinates into the new.
    std::optional<triangle_field> update(cell_store& cells, period rows, period kept);

    //! The lower triangular root of a bin's noise covariance: it undoes the whitener.
    cmatrix root(int bin) const;

    //! 1 for each channel that has noise of its own, and 0 for one that is dead or a copy.
    const rvector& live_channels() const { return d_live; }

    //! The most power that whitened noise may have in one dimension, by the error of the fit.
    double tolerance() const { return d_tolerance; }

    bool fitted() const { return d_blocks > 0; }

private:
    bool is_silent(const cell_store& cells, period rows) const;
    rvector levels(const covariance_field& sums, double scale) const;
    covariance_field quiet_covariances(const cell_store& cells, period rows) const;
    stripe_covariances pooled_stripes() const;
    triangle_field refit(stripe_covariances stripes);

    grid d_grid;
    cmatrix d_sky;
    triangle_field d_whitener;
    covariance_field d_pool; //!< the sum of the last blocks' quiet covariances
    int d_pooled_blocks = 0;
    row d_pooled_rows = 0;
    rvector d_usual_levels; //!< of the channels, at the last fit
    rvector d_live;
    double d_tolerance = 1;
    std::int64_t d_blocks = 0;
    std::int64_t d_next_fit = 0;
};

} // namespace gr::subspace::tiles
