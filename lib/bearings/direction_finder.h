// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "angular_view.h"
#include "echo_paths.h"
#include "trust.h"

namespace gr::subspace {

//! From signatures to paths, errors and ambiguities, on one array at one frequency.
class direction_finder
{
public:
    //! `used` is 1 or 0 for each element. Throws std::invalid_argument as `manifold` does.
    direction_finder(const antenna_array& array, double carrier_hz, const rvector& used,
                     const search_region& region = {})
        : d_array(array, carrier_hz, used, region)
    {
    }

    //! Fills the direction, error, fit, paths and ambiguities of `described`, whose `power_db` the
    //! paths share, and returns the `calibration_evidence`.
    //!
    //! `signature` is scaled so that its outer product is the emitter's covariance over the noise
    //! power, and was measured on `snapshots` independent ones. Each column of `leaks` is something
    //! that it may hold by mistake, such as an overlapping emitter's signature, at the size of one
    //! standard deviation of that mistake.
    calibration_evidence locate(matrix_in signature, matrix_in leaks, double snapshots,
                                source& described);

    //! The last step of that, for paths that are known already.
    void describe(const bearing& found, source& described);

    //! Leaves nothing of earlier signatures that could affect a later one.
    void forget()
    {
        d_view.forget();
        d_echoes = {};
    }

    manifold& array() { return d_array; }
    angular_view& view() { return d_view; }
    echo_paths& echoes() { return d_echoes; }

private:
    manifold d_array;
    path_fit d_fit;
    path_search d_search;
    bearing d_found;
    angular_view d_view;
    echo_paths d_echoes;
};

//! The variance, at each antenna, of a signature with this SNR over the whole array.
inline double sampling_variance(double snr, double snapshots) { return (1 + 1 / snr) / snapshots; }

//! Each path uses up a complex gain and its angles, and something must be left to test it by.
inline int room_for_paths(const manifold& array, double absorbed)
{
    const double room = (array.elements() - 1 - absorbed) / (1 + array.angles() / 2.0);
    return std::clamp(static_cast<int>(room + 0.1), 1, max_paths);
}

} // namespace gr::subspace
