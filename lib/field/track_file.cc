// SPDX-License-Identifier: GPL-3.0-or-later
#include "common/require.h"
#include "io/numbers.h"
#include "track.h"

#include <gnuradio/subspace/io/timestamp.h>

#include <boost/algorithm/string.hpp>
#include <pugixml.hpp>

#include <numeric>
#include <vector>

namespace gr::subspace {

namespace {

using nmea_fields = std::vector<std::string>;

constexpr double knot_m_s = 1852.0 / 3600;

double number_or_unknown(const std::string& digits)
{
    return parse_number(boost::trim_copy(digits)).value_or(unknown);
}

void set_position(track_point& point, double latitude_deg, double longitude_deg)
{
    const bool valid = std::abs(latitude_deg) <= 90 && std::abs(longitude_deg) <= 180;
    point.latitude_deg = valid ? latitude_deg : unknown;
    point.longitude_deg = valid ? longitude_deg : unknown;
}

//! Empty if the line holds no sentence, or its checksum is wrong. Loggers may put text around it.
nmea_fields nmea_sentence(std::string_view line)
{
    const std::size_t start = line.find('$'), star = line.find('*', start);
    if (start == std::string::npos)
        return {};
    const std::string_view body = line.substr(start + 1, star - start - 1);
    if (star != std::string::npos) {
        int stated = -1;
        const std::string_view digits = line.substr(star + 1, 2);
        std::from_chars(digits.data(), digits.data() + digits.size(), stated, 16);
        if (stated != std::accumulate(body.begin(), body.end(), 0, std::bit_xor()))
            return {};
    }
    nmea_fields fields;
    boost::split(fields, body, boost::is_any_of(","));
    fields[0].erase(0, 2); // the talker
    return fields;
}

//! From degrees and minutes run together, as 4807.038 for 48 degrees and 7.038 minutes.
double nmea_degrees(const std::string& value, const std::string& hemisphere)
{
    const double joined = number_or_unknown(value), degrees = std::floor(joined / 100);
    return (hemisphere == "S" || hemisphere == "W" ? -1 : 1) *
           (degrees + (joined - 100 * degrees) / 60);
}

//! RMC: time, status, latitude, N or S, longitude, E or W, knots, course, date, two of magnetic
//! variation, and the mode.
std::optional<track_point> rmc_point(const nmea_fields& f)
{
    if (f.size() < 10 || f[1].size() < 6 || f[9].size() != 6)
        return std::nullopt;
    const auto part = [](const std::string& digits, int place) {
        return digits.substr(2UL * place, 2);
    };
    track_point point;
    try {
        point.time_s = timestamp::parse(text(part(f[9], 2) < "80" ? "20" : "19", part(f[9], 2), '-',
                                             part(f[9], 1), '-', part(f[9], 0), 'T', part(f[1], 0),
                                             ':', part(f[1], 1), ':', f[1].substr(4)))
                           .in_seconds();
    } catch (const std::invalid_argument&) {
        return std::nullopt;
    }
    const bool estimated = f.size() > 12 && (f[12] == "N" || f[12] == "E");
    if (f[2] == "A" && !estimated)
        set_position(point, nmea_degrees(f[3], f[4]), nmea_degrees(f[5], f[6]));
    point.speed_m_s = number_or_unknown(f[7]) * knot_m_s;
    point.course_deg = number_or_unknown(f[8]);
    return point;
}

std::deque<track_point> nmea_points(std::string_view content)
{
    std::deque<track_point> points;
    for (std::size_t start = 0, end = 0; start < content.size(); start = end + 1) {
        end = std::min(content.find_first_of("\r\n", start), content.size());
        const nmea_fields fields = nmea_sentence(content.substr(start, end - start));
        if (fields.size() > 1 && fields[0] == "HDT" && !points.empty())
            points.back().compass_deg = number_or_unknown(fields[1]);
        else if (const auto point =
                     !fields.empty() && fields[0] == "RMC" ? rmc_point(fields) : std::nullopt)
            points.push_back(*point);
    }
    return points;
}

std::deque<track_point> gpx_points(std::string_view content)
{
    pugi::xml_document document;
    if (const auto parsed = document.load_buffer(content.data(), content.size()); !parsed)
        refuse("is not valid GPX: ", parsed.description(), " at byte ", parsed.offset);
    std::deque<track_point> points;
    pugi::xml_node segment;
    for (const pugi::xpath_node& found : document.select_nodes("//*[local-name()='trkpt']")) {
        const pugi::xml_node node = found.node();
        // Course and speed are children in GPX 1.0, and lie in some extension in 1.1.
        const auto value = [&](const std::string& name) -> std::string {
            return node
                .find_node([&](const pugi::xml_node& child) {
                    return child.name() == name || boost::ends_with(child.name(), ":" + name);
                })
                .child_value();
        };
        if (value("time").empty())
            continue;
        track_point point{ timestamp::parse(boost::trim_copy(value("time"))).in_seconds() };
        // A new segment means that reception was lost.
        if (!points.empty() && node.parent() != segment && points.back().time_s < point.time_s)
            points.push_back({ (points.back().time_s + point.time_s) / 2 });
        segment = node.parent();
        if (value("fix") != "none")
            set_position(point, number_or_unknown(node.attribute("lat").value()),
                         number_or_unknown(node.attribute("lon").value()));
        point.course_deg = number_or_unknown(value("course"));
        point.speed_m_s = number_or_unknown(value("speed"));
        points.push_back(point);
    }
    return points;
}

} // namespace

track parse_track(std::string_view content)
{
    const std::size_t first = content.find_first_not_of("\xEF\xBB\xBF\xFE\xFF \t\r\n");
    return track(first != std::string::npos && content[first] == '<' ? gpx_points(content)
                                                                     : nmea_points(content));
}

} // namespace gr::subspace
