// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "air.h"

namespace gr::subspace::tiles {

//! A wide track's bins may have taken on the signature of a narrow signal that was not known. This
//! gives them the one beside them, if the track is `unsettled` or its power swells there.
bool bridge(track& wide, const track& narrow, bool unsettled);

//! Two signals that overlap show only the plane of their signatures. For one that has never been
//! heard alone, this finds its place in that plane from their waveforms in these rows, and adds it
//! to what earlier rows have shown. Returns whether either signature changed.
bool untangle(air& heard, track& a, track& b, period rows);

//! When one of two has ended, an error in the other's signature would keep it alive. If the last
//! rows hold one waveform, and it has a signature that neither is known to have, this gives it to
//! the one that was less sure of its own. Returns whether it did.
bool find_survivor(air& heard, track& a, track& b);

} // namespace gr::subspace::tiles
