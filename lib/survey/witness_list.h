// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "bearings/trust.h"

#include <gnuradio/subspace/array/calibration.h>

#include <deque>

namespace gr::subspace::tiles {

//! The signatures that speak for or against the channels' phases: the best recent one from each
//! direction, since a second from the same direction says nothing new.
class witness_list
{
public:
    struct witness {
        cvector signature; //!< of length 1
        double frequency_hz;
        double error; //!< as a share of its power; 1 if other signals hide a part of it
        calibration_evidence evidence;
    };

    //! Returns whether it is from a new direction, and good enough to calibrate by.
    bool add(witness heard);
    void forget_evidence();

    calibration_evidence evidence() const;
    //! Throws std::invalid_argument, with the reason, if they do not suffice.
    calibration calibrate(const antenna_array& array, double frequency_hz) const;

private:
    std::deque<witness> d_witnesses;
};

} // namespace gr::subspace::tiles
