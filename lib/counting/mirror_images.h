// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "window_store.h"

namespace gr::subspace {

//! A receiver's IQ imbalance puts a faint conjugate of each sub-band into its mirror, where it
//! would be counted. This takes that out of the weaker of `band` and its mirror, on each channel.
void cancel_mirror_image(window_store& store, int band, int bands, int channels,
                         std::size_t length);

} // namespace gr::subspace
