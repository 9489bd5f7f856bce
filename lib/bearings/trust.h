// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "path_search.h"

namespace gr::subspace {

//! The prior odds that a calibrated array gets a signature of no direction, from rich multipath.
constexpr double diffuse_odds = 0.1;

//! The log Bayes factor, from one emitter, that the channels' phases are right. Factors of
//! different emitters add up; those of one emitter at different times do not.
//!
//! Multipath spoils a signature's amplitudes and phases, but a missing calibration only its phases.
//! So the rival of the paths is a signature of random phases, whose amplitudes may be even.
//! `absorbed` is the number of dimensions in which other emitters left it in doubt.
double calibration_evidence(const bearing& found, matrix_in signature, const manifold& array,
                            double sampling, double absorbed);

//! Whether the summed evidence, with or without a claim of calibration, is for the bearings.
distrust judge_calibration(double evidence, bool claimed);

} // namespace gr::subspace
