// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "track.h"

namespace gr::subspace::tiles {

//! The matrix Z that whitens the known signals in a tile: Z^H Z = (I + sum of p v v^H)^-1.
//! It is the product of a factor I - q q^H for each, which float can hold at any power p.
class null_set
{
public:
    explicit null_set(int channels) : d_n(channels) {}

    void clear();
    void add(const complex_lanes* signature, const lanes& power);

    bool empty() const { return d_removed.empty(); }
    void apply(complex_lanes* vector) const;
    void apply_adjoint(complex_lanes* vector) const;
    simd::cell_nulls for_kernel(bool with_leak) const;

    //! The noise that Z takes away: the trace of I - Z Z^H, and that matrix times `scale`.
    lanes removed_noise() const;
    void add_removed_noise(const lanes& scale, lanes* covariance) const;

    lanes leak;           //!< the largest tolerance among the signals
    lanes leakage;        //!< the power that they may spill into any other dimension
    lanes clear_of_twins; //!< 0 where a stronger signal has the viewer's own signature, else 1

private:
    void reflect(int k, complex_lanes* vector) const;

    int d_n;
    lane_vector d_vectors;
    std::vector<lanes> d_removed; //!< the share of the noise along each q
};

//! Who looks at a group of bins, and so which signals are nulled.
struct viewpoint {
    const track* self = nullptr;    //!< is not nulled
    const track* ignored = nullptr; //!< nor is this
    //! If it is given, neither are signals of this signature, which no null could tell from it,
    const complex_lanes* signature = nullptr;
    lanes power = lanes::Zero();
    float negligible = 0.03F; //!< nor those with this share of that power
    bool least_error = false; //!< nulls as deep as the mean powers ask for, and no deeper
};

//! The cells, and the signals that are known in them.
class air
{
public:
    air(const grid& plane, cell_store& cells) : plane(plane), cells(cells), d_nulls(plane.channels)
    {
    }

    const grid plane;
    cell_store& cells;
    period block;               //!< the whole rows that are being analysed
    period window;              //!< those, and the block before
    double noise_tolerance = 1; //!< see `noise_floor::tolerance`
    std::vector<std::unique_ptr<track>> tracks;

    //! Call when tracks have been removed; and for one that is new, or has grown.
    void index_all();
    void index(track& known);

    //! The rows in which a track is nulled.
    period nulled_rows(const track& known) const;
    const std::vector<track*>& tracks_in(int group) const { return d_index[group]; }
    //! The others that reach into a box.
    std::vector<track*> meeting(const box& area, const track* but = nullptr) const;

    //! Cuts a group's part of a box where signals come and go, and calls `use(rows, nulls)`.
    template <class Use>
    void for_each_stretch(int group, const box& area, const viewpoint& view, Use use)
    {
        for (row first = area.rows.begin; first < area.rows.end;) {
            const period rows = gather_nulls(group, { area.bins, { first, area.rows.end } }, view);
            use(rows, static_cast<const null_set&>(d_nulls));
            first = rows.end;
        }
    }

private:
    period gather_nulls(int group, const box& area, const viewpoint& view);

    std::vector<std::vector<track*>> d_index;
    null_set d_nulls;
};

} // namespace gr::subspace::tiles
