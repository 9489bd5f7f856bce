// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "beams.h"

//! \file
//! What the beams of two tracks say of each other, in the rows of the window that they share.

namespace gr::subspace::tiles {

//! Where a track overlaps these bins and rows, cut down to what a test needs.
box shared_box(const air& heard, const track& young, band host_bins, period host_rows);

//! Whether most of the young one's power is the host's waveform, under a gain that changes slowly
//! in time, or slowly in frequency.
bool shares_waveform(air& heard, const track& young, const track& host);

//! Whether most of it is the conjugate of the host's, at the opposite frequency.
bool mirrors(air& heard, const track& young, const track& host);

//! Whether their powers rise and fall together, or in turn, as the two tones of FSK do.
bool envelopes_agree(air& heard, const track& a, const track& b);

//! Whether a narrow track began at once, over others that went on as they were.
bool keys_up(air& heard, const track& young);

//! Whether the host is gone from where the young one is.
bool replaces(air& heard, const track& young, const track& host);

//! Whether one of them ends on the frequency on which the other begins.
bool sweeps_on(air& heard, const track& a, const track& b);

//! Whether their phases keep in step, as those of the lines of a periodic signal do.
bool beat_steadily(air& heard, const track& a, const track& b);

} // namespace gr::subspace::tiles
