// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "air.h"

namespace gr::subspace::tiles {

//! Two signals that overlap show only the plane of their signatures. For one that has never been
//! heard alone, this finds its place in that plane from their waveforms in these rows, and adds it
//! to what earlier rows have shown. Returns whether either signature changed.
bool untangle(air& heard, track& a, track& b, period rows);

} // namespace gr::subspace::tiles
