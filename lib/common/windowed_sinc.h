// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <vector>

namespace gr::subspace {

//! sin(pi x) / (pi x)
double sinc(double x);

//! The Kaiser window at `place`, which runs from -1 to 1. It is 1 in the middle and 0 outside.
double kaiser_window(double place, double beta);

//! Kaiser's beta for a filter whose stop band is `attenuation_db` down, from 50 dB on.
constexpr double kaiser_beta_for(double attenuation_db) { return 0.1102 * (attenuation_db - 8.7); }

//! A low-pass filter of gain 1, `bandwidth` cycles a sample wide between its two -6 dB points:
//!
//!     h[k] = bandwidth sinc(bandwidth t) kaiser(2 t / count),   t = k - (count - 1) / 2 - delay
//!
//! Its edges are (attenuation_db - 8) / (14.4 count) wide. With a bandwidth of 1 it only delays.
std::vector<float> windowed_sinc(int count, double bandwidth, double beta, double delay = 0);

} // namespace gr::subspace
