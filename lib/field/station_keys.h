// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "io/json.h"

#include <gnuradio/subspace/field/station.h>

//! \file
//! What a station adds to each kind of output.

namespace gr::subspace {

//! Also puts `true_bearing_deg` beside every `azimuth_deg` in it, if the heading is known.
void add_station_keys(output_json& result, const std::string& id, const place& where);

constexpr const char* station_columns = ",station,fix,latitude_deg,longitude_deg,heading_deg,"
                                        "heading_error_deg,true_bearing_deg,other_bearings_deg";
std::string station_cells(const std::string& id, const place& where, double azimuth_deg,
                          const std::vector<double>& other_azimuths_deg);

} // namespace gr::subspace
