// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/field/locator.h>

namespace gr::subspace {

//! When something was heard.
class air_times
{
public:
    //! `unknown` stands for always. Call `finish` after the last.
    void add(double time_s, double duration_s);
    void finish();

    //! The share of these times at which `other` was heard too, give or take `slack_s`.
    double share_with(const air_times& other, double slack_s) const;

    double first() const { return d_always ? unknown : d_spans.front().first; }
    double last() const { return d_always ? unknown : d_spans.back().second; }

private:
    std::vector<std::pair<double, double>> d_spans;
    bool d_always = false;
};

//! The bearings that one station took from one spot in one direction. They share most of their
//! error, so they count as one measurement.
struct ray {
    int station = 0;
    int spot = 0; //!< numbered from 0, over all stations
    geographic_point from;
    std::vector<double> bearings_deg; //!< the mean, and then its ambiguities
    double error_deg = 0;
    std::size_t members = 0;
    double frequency_hz = 0; //!< their mean
    air_times times;
    //! 0 if it stands out among its spot's bearings; else how many rays there do not.
    int strays = 0;
};

//! In the order of their spots.
std::vector<ray> gather_rays(const std::vector<const map_bearing*>& bearings);

} // namespace gr::subspace
