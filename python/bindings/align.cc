// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"
#include "paths.h"

#include <gnuradio/subspace/align.h>
#include <gnuradio/subspace/array/slip_finder.h>
#include <gnuradio/subspace/io/calibration_file.h>
#include <gnuradio/subspace/io/timestamp.h>

#include <variant>

namespace gr::subspace::python {

namespace {

template <double channel_response::*Field>
rvector per_channel(const calibration& self)
{
    rvector values(self.channels.size());
    for (Eigen::Index c = 0; c < values.size(); ++c)
        values(c) = self.channels[c].*Field;
    return values;
}

using angles = std::variant<double, std::vector<double>>;

rmatrix directions_of(const angles& azimuth_deg, const angles& elevation_deg)
{
    const auto* const several = std::get_if<1>(&azimuth_deg);
    rmatrix directions(several != nullptr ? several->size() : 1, 2);
    int column = 0;
    for (const angles* given : { &azimuth_deg, &elevation_deg }) {
        const auto* const list = std::get_if<1>(given);
        if (list != nullptr && static_cast<Eigen::Index>(list->size()) != directions.rows())
            throw py::value_error("there must be one elevation, or one for each azimuth");
        if (list != nullptr)
            directions.col(column++) = rvector::Map(list->data(), directions.rows());
        else
            directions.col(column++).setConstant(std::get<0>(*given));
    }
    return directions;
}

calibration estimate_calibration(const py::object& x, const std::optional<antenna_array>& array,
                                 const angles& azimuth_deg, const angles& elevation_deg,
                                 std::optional<double> frequency, std::optional<double> sample_rate,
                                 std::optional<double> time_s)
{
    const rmatrix directions = directions_of(azimuth_deg, elevation_deg);
    if (!array && (directions.rows() != 1 || !directions.isZero(0)))
        throw py::value_error("a pilot's bearing is given, so array must be too");
    std::vector<sample_array> samples;
    for (const py::handle capture :
         azimuth_deg.index() == 0 ? py::iterable(py::make_tuple(x)) : py::iterable(x))
        samples.emplace_back(capture, "x");
    std::vector<sample_view> captures;
    for (const sample_array& capture : samples)
        captures.emplace_back(capture.view());
    const double carrier = frequency.value_or(unknown), rate = sample_rate.value_or(unknown);
    const long_call interruptible;
    calibration made = array ? measure_pilots(captures, directions, *array, carrier, rate)
                             : calibration(measure_channels(captures.at(0)), carrier, rate);
    made.time_s = time_s.value_or(timestamp::now().in_seconds());
    return made;
}

void bind_calibration(py::module& module)
{
    py::class_<calibration>(module, "Calibration",
                            "What each receiver channel does to its antenna's signal.")
        .def_static(
            "load", [](const file_path& path) { return load_calibration(path); }, "path"_a,
            "Reads our JSON, or a gr-doa antenna file or phase file.")
        .def(
            "save",
            [](const calibration& self, const file_path& path, bool overwrite) {
                save_calibration(self, path, overwrite);
            },
            "path"_a, "overwrite"_a = false, "Writes JSON, atomically.")
        .def("__len__", [](const calibration& self) { return self.channels.size(); })
        .def_property_readonly("gain_db", per_channel<&channel_response::gain_db>, "Per channel.")
        .def_property_readonly("phase_deg", per_channel<&channel_response::phase_deg>,
                               "Per channel, at the tuned frequency.")
        .def_property_readonly("delay_samples", per_channel<&channel_response::delay_samples>,
                               "Per channel; negative means early.")
        .def_property_readonly("coherence", per_channel<&channel_response::coherence>,
                               "Of each channel with channel 0 when measured; 1 is perfect.")
        .def_property_readonly(
            "frequency", [](const calibration& self) { return if_known(self.frequency_hz); },
            "Where it was measured, in Hz.")
        .def_property_readonly(
            "sample_rate", [](const calibration& self) { return if_known(self.sample_rate); },
            "That the delays are counted at.")
        .def_readonly("pilot_directions_deg", &calibration::pilot_directions_deg,
                      "[pilots, 2]: where the manifold was measured.")
        .def("applied_to", &calibration::applied_to, "array"_a,
             "The array with the measured manifold, for CoNo-SBL wired by hand.")
        .def_property_readonly(
            "time_s", [](const calibration& self) { return if_known(self.time_s); },
            "When it was measured, in Unix time.");

    module.def("estimate_calibration", estimate_calibration, "x"_a, "array"_a = py::none(),
               "azimuth_deg"_a = 0.0, "elevation_deg"_a = 0.0, "frequency"_a = py::none(),
               "sample_rate"_a = py::none(), "time_s"_a = py::none(),
               "Measures each channel against channel 0 from [channels, samples] of a splitter or "
               "noise source or, if `array` is given, of a pilot at the given bearing. A list of "
               "azimuths takes a list of captures, and measures the manifold too.");
    module.def(
        "calibrate_from_air",
        [](const cmatrix& signatures, const antenna_array& array,
           const std::optional<rvector>& carriers, std::optional<double> frequency) {
            const long_call interruptible;
            calibration made = calibrate_from_air(signatures, carriers.value_or(rvector()), array,
                                                  frequency.value_or(unknown));
            made.time_s = timestamp::now().in_seconds();
            return made;
        },
        "signatures"_a, "array"_a, "carriers"_a = py::none(), "frequency"_a = py::none(),
        "The channels' gains and phases from the signatures, [channels, emitters], of emitters at "
        "unknown bearings. `carriers` are their frequencies, and `frequency` the tuned one.");
    module.def(
        "find_slips",
        [](const py::object& x, bool fractions) {
            const sample_array samples(x, "x");
            const long_call interruptible;
            using delays = std::variant<std::vector<int>, std::vector<double>>;
            std::vector<std::pair<std::uint64_t, delays>> changes;
            for (const slip_change& change : find_slips(samples.view()))
                changes.emplace_back(change.sample_start, fractions ? delays(change.exact_delays)
                                                                    : delays(change.delays));
            return changes;
        },
        "x"_a, "fractions"_a = false,
        "A (sample_start, delays) pair for each change in the channels' slips, in whole samples or "
        "with their `fractions`.");
}

} // namespace

calibration calibration_of(const py::object& given)
{
    if (given.is_none())
        return {};
    if (py::isinstance<calibration>(given))
        return given.cast<calibration>();
    return { py::module::import("os").attr("fsencode")(given).cast<std::string>() };
}

void bind_align(py::module& module)
{
    py::register_exception_translator([](std::exception_ptr thrown) { // NOLINT: its signature
        try {
            std::rethrow_exception(thrown);
        } catch (const std::system_error& error) {
            PyErr_SetObject(PyExc_OSError,
                            py::make_tuple(error.code().value(), error.what()).ptr());
        }
    });
    bind_calibration(module);
    block_class<align, gr::block>(
        module, "align",
        "Applies and measures the calibration, and puts slipped channels back in step.")
        .def(py::init([](int channels, const py::object& known, bool realign,
                         const file_path& output_file, bool overwrite, int calibration_samples) {
                 auto block = align::make(channels, calibration_of(known), realign);
                 block->set_output_file(output_file, overwrite);
                 block->set_calibration_samples(calibration_samples);
                 return block;
             }),
             "channels"_a, "calibration"_a = py::none(), "realign"_a = true, "output_file"_a = "",
             "overwrite"_a = false, "calibration_samples"_a = 32768,
             "`calibration` is a Calibration or its file, and `output_file` where new ones are "
             "saved.")
        .def("calibrate", &align::calibrate, "Measures a calibration from the next samples.")
        .def("set_pilot", &align::set_pilot, "array"_a, "azimuth_deg"_a, "elevation_deg"_a = 0.0,
             "The calibration signal arrives from this direction, not through a splitter.")
        .def(
            "set_calibration",
            [](align& self, const py::object& known) {
                self.set_calibration(calibration_of(known));
            },
            "calibration"_a, "Takes a calibration, or with None drops the present one.")
        .def(
            "set_array", [](align& self, const antenna_array& array) { self.set_station(array); },
            "array"_a, "A delay that a wave takes to cross it is then no slip.")
        .def(
            "set_calibration_file",
            [](align& self, const file_path& path) { self.set_calibration_file(path); }, "path"_a,
            "Loads a calibration, or with an empty path drops the present one.")
        .def(
            "set_frequency",
            [](align& self, std::optional<double> hz) { self.set_frequency(hz.value_or(unknown)); },
            "frequency"_a, "For a radio that does not tag its retunes.")
        .def("current_calibration", &align::current_calibration, "The calibration in force.")
        .def("delays", &align::delays, "The slips being undone, in samples.");
}

} // namespace gr::subspace::python
