// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "emitter.h"

//! \file
//! Which emitters become sources, and which of those are interferers.

namespace gr::subspace {

//! Lists as many as sensing counted. Those furthest from its averaged subspace are the bursts.
void list_counted(std::vector<resolved_emitter>& emitters, const noise_model& model);

//! For a count from eigenvalues alone, which takes uneven noise and ghosts for emitters too: a weak
//! emitter is listed only if it comes from a direction.
void list_plausible(std::vector<resolved_emitter>& emitters, const noise_model& model);

//! Whether the eigenvectors mix faint sources with what else is uneven in the noise, as on a radio
//! telescope, so that they stand for no emitters.
bool is_faint_and_crowded(const std::vector<resolved_emitter>& emitters, const noise_model& model);

//! Flags listed emitters that are no single plane wave and overpower one that is more like one.
void flag_interferers(std::vector<resolved_emitter>& emitters);

} // namespace gr::subspace
