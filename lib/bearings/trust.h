// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "path_search.h"

namespace gr::subspace {

//! What signatures say of the channels' phases. Evidence from different emitters adds up; that from
//! one emitter at different times does not.
//!
//! Multipath spoils a signature's amplitudes and phases, but a missing calibration only its phases.
//! So the rival of the paths is a signature of random phases and even amplitudes. Both are measured
//! in nats over a signature of no structure.
struct calibration_evidence {
    double paths = 0;
    double evenness = 0;
    bool heard = false;

    calibration_evidence() = default;

    //! Of one emitter. `leaks` are as in path_fit, where they have `absorbed` some dimensions.
    calibration_evidence(const bearing& found, matrix_in signature, matrix_in leaks,
                         const manifold& array, double sampling, double absorbed);

    calibration_evidence& operator+=(const calibration_evidence& other);

    //! The log Bayes factor that the phases are right.
    double nats() const;
};

//! Factors that undo the channels' gains, which show in both the noise's and the signals' powers at
//! each antenna. They are 1 if the two disagree, as when only the noise figures differ.
void undo_gains(const rvector& noise_powers, const rvector& signal_powers, double elements,
                rvector& factors);

//! Whether such evidence, with or without a claim of calibration, is for the bearings.
distrust judge_calibration(double nats, bool claimed);

} // namespace gr::subspace
