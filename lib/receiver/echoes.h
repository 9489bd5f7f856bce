// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "excerpt.h"

//! \file
//! Whiten the signal subspace, and let M be its covariance at some lag. For independent emitters M
//! is normal, whatever their spectra. An echo that is so late makes M = e d^H, where the beam e
//! hears now what the beam d heard then. So M M^H - M^H M = e e^H - d d^H names the two, and a
//! regression of one on the other confirms them.

namespace gr::subspace {

constexpr int latest_echo = 4096;

//! Columns are responses in the coordinates of the beams, each times its amplitude.
struct echo_set {
    explicit echo_set(Eigen::Index beams) : echoes(beams, 0), parents(beams, 0), slopes(beams, 0) {}

    cmatrix echoes;
    cmatrix parents;
    cmatrix slopes; //!< copies so faint and close that they may as well be the receiver's doing
    bool has_memory = false; //!< whether anything is correlated over a few samples
};

//! The rows of `beams` are one unbroken stretch, and each holds noise of the power `noise`.
echo_set find_late_echoes(const sample_matrix& beams, double noise);

//! Those within six samples.
echo_set find_close_echoes(const sample_matrix& beams, double noise);

} // namespace gr::subspace
