// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/frame_subspaces.h>

namespace gr::subspace {

//! Frame Subspaces with Subspace Average built in, and Align too if it `aligns`. Output 0 carries
//! `mean_projector` items, which spares handing every frame to another thread. If its items
//! `may_wait`, it delivers those of several calls at once while input is waiting.
frame_subspaces::sptr make_averaged_frames(int channels, const sensing_settings& settings,
                                           bool aligns, bool may_wait);

} // namespace gr::subspace
