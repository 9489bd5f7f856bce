// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/frame_subspaces.h>

namespace gr::subspace {

//! Frame Subspaces with Subspace Average built in, and Align too if it `aligns`. Output 0 carries
//! `mean_projector` items, which spares handing every frame to another thread. Under a backlog
//! it delivers several calls' items at once, but those of output 1 only if `statistics_may_wait`.
frame_subspaces::sptr make_averaged_frames(int channels, const sensing_settings& settings,
                                           bool aligns, bool statistics_may_wait);

} // namespace gr::subspace
