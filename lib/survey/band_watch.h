// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "faint_search.h"
#include "kinship.h"
#include "noise_floor.h"
#include "residual_map.h"

namespace gr::subspace::tiles {

//! Keeps the tracks up to date, a block at a time. It follows the known ones, starts a track for
//! whatever they leave unexplained, and joins those that are one transmitter's.
class band_watch
{
public:
    //! Past these, the weakest signals wait.
    static constexpr int most_open_tracks = 1000;
    static constexpr int most_seeds_per_block = 1000;

    band_watch(const grid& plane, cell_store& cells, const noise_floor& noise);

    void analyse(period block, bool last);
    //! Follows a change of the whitener.
    void transform(const triangle_field& change);

    air& heard() { return d_air; }
    const air& heard() const { return d_air; }
    //! The blocks so far in which a limit left signals out.
    std::uint64_t crowded_blocks() const { return d_crowded_blocks; }

private:
    void follow_known();
    void separate(track& known);
    void explain_residual();
    void try_seed(const box& area);
    track* add(std::unique_ptr<track> found);
    void place(track& young);
    void meet_neighbours(track& young);
    void settle();
    void add_faint(const faint_signal& signal);
    void refresh(const track& changed);
    bool in_one_channel(const track& young) const;

    air d_air;
    const noise_floor& d_noise;
    residual_map d_residual;
    faint_search d_faint;
    std::vector<box> d_postponed; //!< seeds of what began too near the end of the last block
    bool d_last_block = false;
    std::uint64_t d_crowded_blocks = 0;
};

} // namespace gr::subspace::tiles
