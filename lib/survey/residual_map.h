// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "air.h"

namespace gr::subspace::tiles {

//! A tile with more power than noise and the known signals explain.
struct seed {
    box area;
    double limit = 0;  //!< of the mean power of a cell, that noise keeps under
    double excess = 0; //!< over the noise's
};

//! The power that is left in one block when the known signals are nulled, in tiles of all shapes.
class residual_map
{
public:
    explicit residual_map(air& heard);

    //! For a new block, whose tracks have been followed.
    void begin();
    //! After the signals in a box have changed.
    void refresh(const box& area);
    //! Takes a box for noise, for the rest of the block.
    void dismiss(const box& area);
    //! After a tile has shown power but no dimension: the noise model is too low in its bins.
    void raise_floor(const box& tile);

    //! The strongest first. Of the tiles of one shape over the same bins, only the strongest.
    std::vector<seed> seeds();
    bool still_stands(const seed& found) const;

private:
    static constexpr int tile = simd::rows_per_energy; //!< the smallest tile's bins, and its rows

    void null_group(int group, period rows);
    void copy_group(int group, period rows);

    air& d_air;
    row d_first_row = 0;
    Eigen::ArrayXXf d_tiles; //!< [rows / 4, bins / 4]: the mean power of a cell, over the noise's
    Eigen::ArrayXXf d_dismissed; //!< the same shape: 0 or 1
    Eigen::ArrayXf d_floors;     //!< [bins / 4], over the noise model's
    Eigen::ArrayXXf d_tall, d_wide;
};

} // namespace gr::subspace::tiles
