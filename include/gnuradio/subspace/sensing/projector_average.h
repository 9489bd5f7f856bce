// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/sensing/items.h>
#include <gnuradio/subspace/sensing/settings.h>

#include <functional>

namespace gr::subspace {

//! Adds `weight` times the projector on the first columns of an orthonormal basis to the lower
//! triangle of `sum`. The rest of `sum` becomes meaningless.
void add_projector(const cmatrix& basis, int dimension, double weight, cmatrix& sum);

//! The mean projector of one band's frames, over block, sliding or exponential windows. The
//! subspaces may differ in dimension. No window spans two segments; a segment's last frames get a
//! short one.
class projector_average
{
public:
    using mean_handler = std::function<void(const mean_projector&)>;

    //! Reads `frames`, `average` and `hop` of the settings.
    projector_average(int channels, const sensing_settings& settings, mean_handler handler);

    void add(const frame_subspace& frame);

    //! Hands on the frames that no window has covered yet, and starts afresh.
    void finish();

private:
    struct held_frame {
        extent span;
        double statistic = 0;
        bool usable = false;
        bool full = false;
        int dimension = 0;
        cmatrix basis; //!< in sliding windows only
    };

    const held_frame& held(int age) const;
    void hand_on();

    averaging d_kind;
    int d_hop;
    mean_handler d_handler;
    std::vector<held_frame> d_ring;
    int d_next = 0;
    int d_count = 0;
    int d_uncovered = 0;
    cmatrix d_sum;
    double d_weight = 0;
    mean_projector d_mean;
};

} // namespace gr::subspace
