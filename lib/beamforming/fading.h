// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "held_samples.h"

namespace gr::subspace {

//! The most samples that `follow_fading` reads on either side of a stretch.
constexpr int fading_margin = 384;

//! Maximal-ratio combining for a lone source whose signature changes within a window. Along the
//! stretch, at 64 nodes k, one step of power iteration on the samples around each gives
//!
//!     u_k = R_k u_(k-1) / |R_k u_(k-1)|,     y = u^H x / sqrt(n),  u straight between the nodes
//!
//! u_(k-1)^H u_k is real, so the weights add no steps of phase. `out` holds the output of the
//! window's own weights. It is replaced, and true returned, only if the moving beam hears the same
//! waveform, and more of it than any fixed beam does. In a `crowded` window those weights null
//! bursts, which may be the source's own paths, so the beam must turn smoothly,
//! or hear next to nothing else.
bool follow_fading(const held_samples& samples, const cvector& signature, bool crowded,
                   sample* out);

} // namespace gr::subspace
