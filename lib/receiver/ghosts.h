// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "excerpt.h"

namespace gr::subspace {

//! The dimensions of a signal subspace that are no emitters of their own. Columns are directions
//! in the coordinates of its eigenbeams.
struct ghost_set {
    cmatrix directions; //!< the echoes first
    cmatrix parents;    //!< for each echo

    //! How many of the other dimensions it takes to hold all emitters that are too narrow to differ
    //! within a frame; 0 unless there are two such.
    int narrow = 0;
    bool fades = false;
};

//! The samples that a search goes by.
struct window_waveforms {
    const measured_window& window;
    const typical_frames& typical;
    sample_view history; //!< those just before the window, if they were kept
};

//! What is known of the noise under the beams.
struct noise_floor {
    double threshold; //!< see `find_copies`
    bool unsure;      //!< no dimension was to spare for fitting it
    bool overfull;    //!< even the quiet beam holds signals
};

//! Looks for the receiver's faint copies, then fading, echoes, and stronger copies, each in what
//! the last has left. The rows of `weights` make eigenbeams with these `powers`, in noise of power
//! 1, and `quiet` is a beam of that noise from the same `excerpt`.
ghost_set find_ghosts(const window_waveforms& samples, const cmatrix& weights,
                      const rvector& powers, const waveform& quiet, const noise_floor& floor);

} // namespace gr::subspace
