// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "bearings/trust.h"

namespace gr::subspace {

//! One dimension of the signal subspace: a waveform, and how it reaches the antennas.
struct resolved_emitter {
    cvector signature; //!< with a mean power of 1
    cvector weights;   //!< w^H signature is 1
    bool fades = false;
    cmatrix spread;   //!< orthonormal: what may be its paths, the loudest first; or empty
    double power = 0; //!< per antenna, over the thermal noise
    bearing way;      //!< has no paths for trained interference, or without a geometry
    calibration_evidence calibration;
    bool listed = false;
    bool interferer = false;

    bool has_bearing() const { return !way.paths.empty(); }
};

} // namespace gr::subspace
