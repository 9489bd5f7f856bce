// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "beams.h"

//! \file
//! Following a track through time: when it is on, and what its signature and spectrum are then.

namespace gr::subspace::tiles {

//! Carries `resumed` on to the end of the block, and sets `state` and the end of `rows`.
void follow(air& heard, track& followed);

//! Finds both ends of a new track, from the rows among `anchor` in which it shows best. False if it
//! shows in none.
bool trace(air& heard, track& followed, period anchor);

//! Brings the signature and the power in each bin up to these rows. With `commit`, the rows also
//! count towards the track's totals.
void learn(air& heard, track& followed, period rows, bool commit);

//! Sets `turning`, from the rows that are at hand.
void find_turning(air& heard, track& followed);

//! Sets the `margins` of a wide pulse that has ended.
void find_margins(air& heard, track& followed);

//! Adds these rows to a narrow track's fine spectrum.
void add_fine_spectrum(air& heard, track& followed, period rows);

} // namespace gr::subspace::tiles
