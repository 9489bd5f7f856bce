// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "path_fit.h"

namespace gr::subspace {

//! One dimension of the signal subspace, and the plane waves that explain it.
struct resolved_emitter {
    unit_vectors paths;              //!< strongest first; none for trained interference
    std::vector<double> path_powers; //!< per antenna, as shares of `power`
    cvector signature;               //!< its response at the antennas, with a mean power of 1
    cvector weights;                 //!< w^H signature is 1
    double power = 0;                //!< per antenna, over the thermal noise
    double mismatch = 0;             //!< variance of the signature's error, as in path_fit
    double misfit = 0;               //!< share of the signature that the paths leave
    double error_rad = 0;
    double evidence = 0; //!< as in path_search
    bool clean = false;  //!< whether sampling accounts for the misfit
    bool listed = false;
    bool interferer = false;

    //! Takes the paths, their powers, the misfit and the error from a settled fit.
    void describe(path_fit& fit);
};

//! A path's standard error in radians, from a settled fit. `excess` scales the variance beyond
//! that of sampling.
double standard_error(path_fit& fit, int path, double excess);

//! Replaces signatures Z, whitened and scaled by their amplitudes, by the combiners Z (Z^H Z +
//! I)^-1 of least mean square error. `work` is square, with a row for each signature.
void make_combiners(matrix_out signatures, matrix_out work);

} // namespace gr::subspace
