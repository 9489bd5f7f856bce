// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "track.h"

namespace gr::subspace {

class position_source
{
public:
    virtual ~position_source() = default;

    //! For a stretch of the stream, at its middle.
    virtual place at(double time_s, double duration_s) = 0;
    virtual std::optional<std::pair<double, double>> times() const { return std::nullopt; }
};

//! Throws if gpsd does not answer at first. Later it connects again as often as it must.
std::shared_ptr<position_source> follow_gpsd(const std::string& address);

} // namespace gr::subspace
