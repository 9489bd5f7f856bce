// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/types.h>

#include <utility>

namespace gr::subspace {

//! Where to look for sources, in degrees.
struct search_region {
    //! Ascending, and up to 360 wide: {150, 210} looks backwards. Of two mirror images inside it,
    //! the one ahead of (or above) the array is the bearing and the other an ambiguity.
    std::pair<double, double> sector{ -180, 180 };
    std::pair<double, double> elevation{ 0, 0 }; //!< equal ends fix the elevation

    //! Throws std::invalid_argument for a bad range.
    void check() const;
};

//! Interference and noise, recorded without the wanted sources. Empty by default.
struct training_data {
    cmatrix covariance;
    double snapshots = 0;

    //! From [channels, samples]. Throws std::invalid_argument for too few or non-finite ones.
    static training_data from_samples(const sample_view& samples);

    //! Throws std::invalid_argument unless empty or fit for this many channels.
    void check(int channels) const;
};

struct recovery_settings {
    search_region region;
    training_data training;
    bool live = false;       //!< skip windows rather than hold up the radio
    int waveforms = 0;       //!< output ports to share among the sources
    bool calibrated = false; //!< the user vouches for the channels' phases
};

} // namespace gr::subspace
