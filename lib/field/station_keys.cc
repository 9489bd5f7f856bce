// SPDX-License-Identifier: GPL-3.0-or-later
#include "station_keys.h"

#include <spdlog/fmt/fmt.h>

namespace gr::subspace {

namespace {

void add_true_bearings(output_json& object, const place& where)
{
    for (const char* key : { "sources", "paths", "ambiguities" })
        if (const auto list = object.find(key); list != object.end())
            for (output_json& each : *list)
                add_true_bearings(each, where);
    if (const auto azimuth = object.find("azimuth_deg"); azimuth != object.end())
        set_if_known(object, "true_bearing_deg", where.true_bearing_deg(azimuth->get<double>()));
}

} // namespace

void add_station_keys(output_json& result, const std::string& id, const place& where)
{
    result["station"] = id;
    result["fix"] = where.has_fix();
    if (!where.has_fix())
        return;
    result["latitude_deg"] = where.latitude_deg;
    result["longitude_deg"] = where.longitude_deg;
    set_if_known(result, "speed_m_s", where.speed_m_s);
    if (std::isnan(where.heading_deg))
        return;
    result["heading_deg"] = where.heading_deg;
    result["heading_error_deg"] = where.heading_error_deg;
    add_true_bearings(result, where);
}

std::string station_cells(const std::string& id, const place& where, double azimuth_deg,
                          const std::vector<double>& other_azimuths_deg)
{
    const auto cell = [&](double value) {
        return where.has_fix() && !std::isnan(value) ? fmt::format("{:.10g}", value) : "";
    };
    std::string others;
    for (const double other : other_azimuths_deg)
        others += (others.empty() ? "" : " ") + cell(where.true_bearing_deg(other));
    return fmt::format(",{},{},{},{},{},{},{},{}", id, where.has_fix(), cell(where.latitude_deg),
                       cell(where.longitude_deg), cell(where.heading_deg),
                       cell(where.heading_error_deg + 0 * where.heading_deg),
                       cell(where.true_bearing_deg(azimuth_deg)), others);
}

} // namespace gr::subspace
