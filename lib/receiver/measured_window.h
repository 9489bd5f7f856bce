// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "common/row_pointers.h"
#include <gnuradio/subspace/types.h>

#include <vector>

namespace gr::subspace {

//! Samples that are cut into frames of as equal a length as can be.
struct sample_window {
    const sample* const* channels; //!< null if only their covariance is known
    std::size_t offset;
    std::size_t length;
    int frames;

    std::size_t frame_start(int frame) const { return length * frame / frames; }
    std::size_t frame_length(int frame) const
    {
        return frame_start(frame + 1) - frame_start(frame);
    }
};

struct measured_frame {
    explicit measured_frame(int n) : mean(n), dc(n), covariance(n, n) {}

    cvector mean;
    cvector dc;         //!< the part of the mean that `covariance` leaves out
    cmatrix covariance; //!< with impulses held down
    double power = 0;   //!< its trace
    bool usable = false;
    bool held_down = false; //!< whether it had impulses or a burst

    //! Whether the strong samples were too many for impulses. Then `unclipped` has them in full,
    //! because a beamformer has to null them at their true strength.
    bool pulsed = false;
    cmatrix unclipped;
};

struct measured_window {
    sample_window samples{};
    std::vector<measured_frame> frames; //!< the first `samples.frames`
    std::vector<int> usable;            //!< indices of frames
    std::vector<char> not_finite;       //!< by channel; zeros stand in for those
    cmatrix pooled;                     //!< the mean covariance of those

    int channels() const { return static_cast<int>(pooled.rows()); }
    double frame_length() const { return static_cast<double>(samples.length) / samples.frames; }
};

} // namespace gr::subspace
