// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "following.h"

//! \file
//! Whether two tracks come from one transmitter.

namespace gr::subspace::tiles {

enum class kin {
    none,
    same,  //!< parts of one transmission
    skirt, //!< the host's sidelobes, sidebands or key clicks
    echo,  //!< the host's waveform in another dimension: its signature turns, or it has late echoes
    image  //!< the host's waveform, mirrored by the receiver
};

struct relative {
    kin relation = kin::none;
    track* host = nullptr;
};

relative find_relative(air& heard, const track& young);

//! Makes `part` a part of `whole`, and marks it as gone.
void join(air& heard, track& whole, track& part);

} // namespace gr::subspace::tiles
