// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"
#include "paths.h"

#include <gnuradio/subspace/air_monitor.h>
#include <gnuradio/subspace/feed_server.h>
#include <gnuradio/subspace/field/locator.h>

namespace gr::subspace::python {

namespace {

//! A getter that gives None for `unknown`.
template <class Owner>
auto known(double Owner::*member)
{
    return [member](const Owner& owner) { return if_known(owner.*member); };
}

station make_station(const std::string& id, std::optional<double> latitude,
                     std::optional<double> longitude, std::optional<double> heading,
                     const std::optional<file_path>& gps)
{
    const long_call interruptible;
    if (gps)
        return { id, *gps, heading.value_or(unknown) };
    if (!latitude && !longitude && !heading)
        return station(id);
    return { id, latitude.value_or(unknown), longitude.value_or(unknown),
             heading.value_or(unknown) };
}

void bind_station(py::module& module)
{
    py::class_<place>(module, "Place", "Where a station is at one moment. None is unknown.")
        .def_property_readonly("fix", &place::has_fix, "Whether its position is known.")
        .def_property_readonly("latitude_deg", known(&place::latitude_deg))
        .def_property_readonly("longitude_deg", known(&place::longitude_deg))
        .def_property_readonly("heading_deg", known(&place::heading_deg), "From true north.")
        .def(
            "true_bearing_deg",
            [](const place& self, double azimuth_deg) {
                return if_known(self.true_bearing_deg(azimuth_deg));
            },
            "azimuth_deg"_a, "From 0 to 360.")
        .def_readonly("heading_error_deg", &place::heading_error_deg)
        .def_property_readonly("speed_m_s", known(&place::speed_m_s));

    py::class_<station>(module, "Station", "A receiver's name, and where it is.")
        .def(
            py::init(&make_station), "id"_a = "NOCALL", "latitude"_a = py::none(),
            "longitude"_a = py::none(), "heading"_a = py::none(), "gps"_a = py::none(),
            "`gps` is gpsd://HOST[:PORT], or an NMEA or GPX file. It gives the position, and while "
            "it moves the heading, unless that is given.")
        .def("__repr__", [](const station& self) { return "<" + self.id() + ">"; })
        .def_property_readonly("id", &station::id)
        .def_property_readonly("placed", &station::placed, "Whether it says where it is.")
        .def_property_readonly("moves", &station::moves, "Whether it follows a GPS.")
        .def_property_readonly("track_times", &station::track_times, "A track's first and last.")
        .def(
            "at",
            [](const station& self, std::optional<double> time_s, double duration_s) {
                return self.at(time_s.value_or(unknown), duration_s);
            },
            "time_s"_a = py::none(), "duration_s"_a = 0.0, "At the middle of a stretch of time.");
}

void bind_views(py::module& module)
{
    py::class_<sighting>(module, "Sighting", "One emitter that is on the air now.")
        .def_readonly("id", &sighting::id)
        .def_property_readonly("offset_hz", known(&sighting::offset_hz))
        .def_property_readonly("bandwidth_hz", known(&sighting::bandwidth_hz))
        .def_property_readonly("azimuth_deg", known(&sighting::azimuth_deg))
        .def_readonly("error_deg", &sighting::error_deg)
        .def_readonly("power_db", &sighting::power_db)
        .def_readonly("interferer", &sighting::interferer)
        .def_readonly("untrusted_reason", &sighting::untrusted)
        .def_readonly("untrusted_remedy", &sighting::remedy)
        .def_readonly("other_azimuths_deg", &sighting::other_azimuths_deg);

    py::class_<air_view>(module, "AirView", "A short stretch of the air.")
        .def_readonly("sample_start", &air_view::sample_start)
        .def_readonly("sample_count", &air_view::sample_count)
        .def_property_readonly("time_s", known(&air_view::time_s))
        .def_property_readonly("frequency_hz", known(&air_view::frequency_hz))
        .def_property_readonly("sample_rate", known(&air_view::sample_rate))
        .def_readonly("full", &air_view::full)
        .def_property_readonly("spectrum_db",
                               [](const air_view& view) {
                                   return py::array_t<float>(
                                       static_cast<py::ssize_t>(view.spectrum_db.size()),
                                       view.spectrum_db.data());
                               })
        .def_readonly("sightings", &air_view::sightings);

    block_class<air_monitor, gr::sync_block, gr::block>(
        module, "air_monitor", "Gathers what Recovery or Survey finds, for the display.")
        .def(py::init(&air_monitor::make), "channels"_a)
        .def("take_view", &air_monitor::take_view,
             "All that arrived since the last call, or None.");

    block_class<feed_server, gr::sync_block, gr::block>(
        module, "feed_server",
        "Serves DOA_value.html and doa.xml, for KrakenSDR's app and DF-Aggregator.")
        .def(py::init([](int channels, const std::string& address,
                         const std::optional<station>& from, const std::string& array_type) {
                 return feed_server::make(channels, address, from.value_or(station()), array_type);
             }),
             "channels"_a, "address"_a = "8081", "station"_a = py::none(), "array_type"_a = "UCA",
             "`address` is [HOST:]PORT, on loopback if there is no host.")
        .def("host", &feed_server::host, "Where it listens.")
        .def("port", &feed_server::port, "On which it listens.");
}

using point_pair = std::pair<double, double>;

point_pair pair_of(const geographic_point& point)
{
    return { point.latitude_deg, point.longitude_deg };
}

template <auto member>
std::vector<point_pair> pairs_of(const map_fix& fix)
{
    std::vector<point_pair> pairs((fix.*member).size());
    std::transform((fix.*member).begin(), (fix.*member).end(), pairs.begin(), pair_of);
    return pairs;
}

void bind_locator(py::module& module)
{
    py::class_<map_fix>(module, "Fix", "A place on the map, or the reason why there is none.")
        .def_property_readonly("frequency_hz", known(&map_fix::frequency_hz))
        .def_readonly("reason", &map_fix::reason, "Empty for a fix.")
        .def_property_readonly("latitude_deg",
                               [](const map_fix& fix) { return fix.position.latitude_deg; })
        .def_property_readonly("longitude_deg",
                               [](const map_fix& fix) { return fix.position.longitude_deg; })
        .def_readonly("error_m", &map_fix::error_m, "Root mean square.")
        .def_readonly("major_m", &map_fix::major_m, "The longer half axis of the 95 % ellipse.")
        .def_readonly("minor_m", &map_fix::minor_m)
        .def_readonly("orientation_deg", &map_fix::orientation_deg,
                      "The true bearing of the longer.")
        .def_property_readonly("outline", pairs_of<&map_fix::outline>, "As (latitude, longitude).")
        .def_property_readonly("mirrors", pairs_of<&map_fix::mirrors>,
                               "Places that the arrays' ambiguities fit as well.")
        .def_readonly("bearings", &map_fix::bearings, "How many agree on it.")
        .def_property_readonly("first_time_s", known(&map_fix::first_time_s))
        .def_property_readonly("last_time_s", known(&map_fix::last_time_s))
        .def_property_readonly(
            "lines",
            [](const map_fix& fix) {
                std::vector<std::tuple<std::string, point_pair, point_pair>> lines;
                for (const map_line& line : fix.lines)
                    lines.emplace_back(line.station, pair_of(line.from), pair_of(line.to));
                return lines;
            },
            "(station, from, to) for each spot that its bearings were taken at.");

    py::class_<locator>(module, "Locator",
                        "Gathers the results of stations, and crosses their bearings.")
        .def(py::init([](double heading_error_deg, bool any_time) {
                 return locator({ heading_error_deg, any_time });
             }),
             "heading_error_deg"_a = locator_settings().heading_error_deg, "any_time"_a = false)
        .def(
            "add_file",
            [](locator& self, const file_path& path) {
                const long_call interruptible;
                self.add_file(path);
            },
            "path"_a, "JSON Lines or CSV of results that have a station.")
        .def("add_json", &locator::add_json, "result"_a, "One result, as JSON text.")
        .def_property_readonly("bearings", &locator::bearings, "How many are usable.")
        .def_property_readonly("left_out", &locator::left_out, "The others, by the reason.")
        .def(
            "fixes",
            [](const locator& self) {
                const long_call interruptible;
                return self.fixes();
            },
            "By rising frequency.");
}

} // namespace

void bind_field(py::module& module)
{
    bind_station(module);
    bind_views(module);
    bind_locator(module);
}

} // namespace gr::subspace::python
