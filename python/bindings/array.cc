// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/subspace/array/antenna_array.h>

namespace gr::subspace::python {

namespace {

length_unit unit_of(bool metres) { return metres ? length_unit::metres : length_unit::wavelengths; }

template <auto make>
antenna_array make_regular(int elements, double length, std::optional<double> frequency,
                           bool metres)
{
    return make(elements, length, unit_of(metres), frequency.value_or(unknown));
}

} // namespace

void bind_array(py::module& module)
{
    py::class_<antenna_array>(module, "Array", "Antenna positions: x ahead, y to the left, z up.")
        .def(py::init([](const rmatrix& positions, std::optional<double> frequency, bool metres) {
                 return antenna_array(positions, unit_of(metres), frequency.value_or(unknown));
             }),
             "positions_m"_a, "frequency"_a = py::none(), "metres"_a = true,
             "From a row of (x, y) or (x, y, z) per element, and the carrier in Hz.")
        .def_static("ula", &make_regular<antenna_array::ula>, "elements"_a, "spacing"_a = 0.5,
                    "frequency"_a = py::none(), "metres"_a = false,
                    "A line with element i at y = -i spacing, in wavelengths or metres.")
        .def_static("uca", &make_regular<antenna_array::uca>, "elements"_a, "radius"_a,
                    "frequency"_a = py::none(), "metres"_a = false,
                    "A circle with element 0 ahead, numbered clockwise; radius in wavelengths "
                    "or metres.")
        .def_static("unplaced", &antenna_array::unplaced, "elements"_a,
                    "Antennas at unknown places, which give waveforms but no bearings.")
        .def(
            "with_measured",
            [](const antenna_array& array, const rmatrix& directions, const cmatrix& responses) {
                return array.with_measured(directions, responses);
            },
            "directions_deg"_a, "responses"_a,
            "A copy whose response follows pilots: a row of (azimuth) or (azimuth, elevation) for "
            "each, and a column of what the channels received.")
        .def_property_readonly("placed", &antenna_array::placed, "Whether it has a geometry.")
        .def("__len__", &antenna_array::size)
        .def("__repr__",
             [](const antenna_array& array) {
                 return py::str("<{} antennas>").format(array.size());
             })
        .def_property_readonly("positions", &antenna_array::positions,
                               "[elements, 3], in metres or wavelengths.")
        .def_property_readonly(
            "metres",
            [](const antenna_array& array) { return array.unit() == length_unit::metres; })
        .def_property_readonly(
            "frequency", [](const antenna_array& array) { return if_known(array.frequency_hz()); })
        .def(
            "steering",
            [](const antenna_array& array, double azimuth, double elevation) {
                return array.steering(azimuth, elevation);
            },
            "azimuth_deg"_a, "elevation_deg"_a = 0.0, "Each element's response to a plane wave.");
}

} // namespace gr::subspace::python
