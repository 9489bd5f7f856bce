// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/types.h>

#include <optional>

namespace gr::subspace {

//! Noise from all directions has the coherence b sinc(2 d / wavelength) between antennas d apart,
//! which on a small array takes three or more factors. With no geometry to check that by, this
//! asks for what all such covariances have: they are real, neighbours are coherent, no coherence
//! is under the sinc's -0.22 b, and the eigenvalues fall without a gap.
//!
//! Returns that noise, if the covariance is made of it and of one emitter at most.
std::optional<cmatrix> sky_noise(const cmatrix& covariance, double snapshots);

} // namespace gr::subspace
