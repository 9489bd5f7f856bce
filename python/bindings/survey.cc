// SPDX-License-Identifier: GPL-3.0-or-later
#include "paths.h"
#include "pickling.h"
#include "recovery.h"

#include <gnuradio/subspace/array/aligned_copy.h>
#include <gnuradio/subspace/io/report.h>
#include <gnuradio/subspace/survey.h>

namespace gr::subspace::python {
namespace {

using listed_transmission = surveyed_transmission;

std::vector<listed_transmission> as_listed(const std::vector<transmission>& all)
{
    std::vector<listed_transmission> listed;
    listed.reserve(all.size());
    for (const transmission& heard : all)
        listed.push_back({ heard, unknown, {} });
    return listed;
}

void bind_transmission(py::module& module)
{
    using self = const listed_transmission&;
    const auto bearing = [](double source::*member) {
        return [member](self t) { return if_known(t.bearing.*member); };
    };
    const auto reason = [](const char* (*words)(distrust)) {
        return [words](self t) { return std::string(words(t.untrusted)); };
    };
    py::class_<listed_transmission>(module, "Transmission",
                                    "One source's stay on one frequency. Without a geometry its "
                                    "angles are None.")
        .def_readonly("id", &transmission::id)
        .def_readonly("emitter", &transmission::emitter, "The same for one transmitter's.")
        .def_readonly("sample_start", &transmission::sample_start)
        .def_readonly("sample_count", &transmission::sample_count)
        .def_readonly("sample_rate", &transmission::sample_rate, "Of the input.")
        .def_property_readonly(
            "time_s", [](self t) { return if_known(t.time_s); },
            "Of its start, if the input has a clock.")
        .def_property_readonly("duration_s", [](self t) { return t.duration_s(); })
        .def_readonly("offset_hz", &transmission::offset_hz, "From the tuned frequency.")
        .def_property_readonly("frequency_hz", [](self t) { return if_known(t.frequency_hz); })
        .def_readonly("bandwidth_hz", &transmission::bandwidth_hz, "That holds 99 % of its power.")
        .def_readonly("snr_db", &transmission::snr_db, "At one antenna, within the bandwidth.")
        .def_property_readonly("azimuth_deg", bearing(&source::azimuth_deg),
                               "Clockwise from ahead.")
        .def_property_readonly("elevation_deg", bearing(&source::elevation_deg))
        .def_property_readonly("error_deg", bearing(&source::error_deg),
                               "The direction's standard error.")
        .def_property_readonly("fit", bearing(&source::fit),
                               "The share of its signature that its paths explain.")
        .def_property_readonly(
            "paths",
            [](self t) {
                return std::vector(t.bearing.paths.begin(),
                                   t.bearing.paths.begin() + t.bearing.path_count);
            },
            "Strongest first.")
        .def_property_readonly(
            "ambiguities",
            [](self t) {
                return std::vector(t.bearing.ambiguities.begin(),
                                   t.bearing.ambiguities.begin() + t.bearing.ambiguity_count);
            },
            "Directions that the array cannot tell from this one.")
        .def_property_readonly(
            "trusted", [](self t) { return t.untrusted == distrust::none; },
            "Whether there is evidence for the bearing.")
        .def_property_readonly("untrusted_reason", reason(name))
        .def_property_readonly("untrusted_remedy", reason(remedy))
        .def_readonly("signature", &transmission::signature,
                      "How the antennas respond to it, with a mean power of 1.")
        .def_property_readonly("waveform_rate", [](self t) { return if_known(t.waveform_rate); })
        .def_property_readonly(
            "waveform",
            [](const py::object& owner) -> std::optional<py::array_t<sample>> {
                self t = owner.cast<self>();
                if (std::isnan(t.waveform_rate))
                    return std::nullopt;
                return py::array_t<sample>(static_cast<py::ssize_t>(t.waveform.size()),
                                           t.waveform.data(), owner);
            },
            "Centred on `offset_hz`, from `sample_start` on, with the others nulled.")
        .def(
            "to_json", [](self t) { return to_json(t); }, "As one line of JSON.")
        .def("__repr__", [](self t) { return "Transmission(" + to_json(t) + ")"; })
        .def_static(
            "from_items",
            [](const py::object& buffer, int channels) {
                return as_listed(
                    items_in(item_bytes(buffer), transmission(checked_channels(channels))));
            },
            "buffer"_a, "channels"_a, "The transmissions in the bytes of a stream.");
    pickle_by<listed_transmission>(
        [](self t) {
            std::string item(item_size<transmission>(t), '\0');
            write_item<transmission>(t, item.data());
            const auto samples = Eigen::VectorXcf::Map(
                t.waveform.data(), static_cast<Eigen::Index>(t.waveform.size()));
            return std::tuple(static_cast<int>(t.signature.size()), py::bytes(item),
                              t.waveform_rate, Eigen::VectorXcf(samples));
        },
        [](const auto& state) {
            const auto& [channels, item, rate, samples] = state;
            transmission heard(checked_channels(channels));
            read_item(bytes_of_size(item, item_size(heard)).data(), heard);
            return listed_transmission{ heard, rate, { samples.begin(), samples.end() } };
        });

    py::class_<emitter_summary>(module, "EmitterSummary",
                                "The closed transmissions of one transmitter.")
        .def_property_readonly(
            "clearest", [](const emitter_summary& e) { return as_listed({ e.clearest })[0]; },
            "The one with the most energy.")
        .def_readonly("transmissions", &emitter_summary::transmissions, "How many.")
        .def_readonly("first_sample", &emitter_summary::first_sample)
        .def_readonly("end_sample", &emitter_summary::end_sample)
        .def_readonly("samples_on", &emitter_summary::samples_on)
        .def_readonly("lowest_hz", &emitter_summary::lowest_hz,
                      "Of their frequencies, or else of their offsets.")
        .def_readonly("highest_hz", &emitter_summary::highest_hz);

    py::class_<survey_picture>(module, "SurveyPicture", "A whole survey at a glance.")
        .def_property_readonly(
            "powers", [](const survey_picture& p) { return Eigen::MatrixXf(p.spectrogram.powers); },
            "[bins, columns], over the noise. The bins ascend from minus half the rate.")
        .def_property_readonly("sample_start",
                               [](const survey_picture& p) { return p.spectrogram.sample_start; })
        .def_property_readonly(
            "samples_per_column",
            [](const survey_picture& p) { return p.spectrogram.samples_per_column; })
        .def_property_readonly("transmissions",
                               [](const survey_picture& p) { return as_listed(p.transmissions); });
}

template <class Antennas, class ToArray>
void bind_survey_maker(py::module& module, const char* first, ToArray to_array, const char* doc)
{
    module.def(
        "survey",
        [to_array](const Antennas& antennas, std::optional<double> sample_rate,
                   std::optional<double> frequency, const py::object& calibration, bool waveforms,
                   bool calibrated, const angle_range& sector, const angle_range& elevation,
                   bool realign, int threads, const std::optional<file_path>& waveform_prefix,
                   bool overwrite, bool keep_picture, bool from_air) {
            const std::string prefix = waveform_prefix ? std::string(*waveform_prefix) : "";
            return survey::make(to_array(antennas),
                                { { sample_rate.value_or(unknown), frequency.value_or(unknown),
                                    region_of(sector, elevation), calibrated,
                                    waveforms || !prefix.empty(), threads, from_air },
                                  calibration_of(calibration),
                                  realign,
                                  prefix,
                                  overwrite,
                                  keep_picture });
        },
        py::arg(first).noconvert(), "sample_rate"_a = py::none(), "frequency"_a = py::none(),
        "calibration"_a = py::none(), "waveforms"_a = false, "calibrated"_a = false,
        "sector"_a = py::none(), "elevation"_a = py::none(), "realign"_a = true, "threads"_a = 1,
        "waveform_prefix"_a = py::none(), "overwrite"_a = false, "keep_picture"_a = false,
        "from_air"_a = false, doc);
}

} // namespace

void bind_survey(py::module& module)
{
    bind_transmission(module);
    using released = py::call_guard<py::gil_scoped_release>;
    block_class<survey, gr::block>(module, "survey_block",
                                   "Antenna streams in; transmissions out. `survey` makes one.")
        .def(
            "set_frequency",
            [](survey& block, std::optional<double> hz) {
                block.set_frequency(hz.value_or(unknown));
            },
            "frequency"_a, released(), "For a radio that does not tag its retunes.")
        .def("report_progress", &survey::report_progress,
             "Output 0 then also has each transmission on the air, once a second.")
        .def("set_station", &survey::set_station, "station"_a, released(),
             "For the waveforms' files.")
        .def("end", &survey::end, released(), "Closes every transmission, and ends the output.")
        .def("emitters", &survey::emitters, released(), "Those with a closed transmission.")
        .def(
            "take_new", [](survey& block) { return as_listed(block.take_new()); },
            "The transmissions found since the last call.")
        .def("spurs", &survey::spurs_hz, released(),
             "The offsets, in Hz, of the tones left out as the receiver's own.")
        .def("calibration_from_air", &survey::calibration_from_air, "array"_a, released(),
             "The gains and phases that the emitters so far show. Raises ValueError if they do not "
             "suffice.")
        .def("crowded_blocks", &survey::crowded_blocks, released(),
             "In how many blocks there were too many signals to list all.")
        .def("samples", &survey::samples, "How many it has taken.")
        .def("picture", &survey::picture, released(), "Needs `keep_picture`.");

    bind_survey_maker<antenna_array>(
        module, "array", [](const antenna_array& array) { return array; },
        "The Survey block. With `waveform_prefix`, it writes each waveform as SigMF.");
    bind_survey_maker<int>(
        module, "channels",
        [](int channels) { return antenna_array::unplaced(checked_channels(channels)); },
        "The Survey block, with no geometry.");
    module.def(
        "survey",
        [](const py::object& x, double sample_rate, const std::optional<antenna_array>& array,
           std::optional<double> frequency, const py::object& calibration, bool waveforms,
           bool calibrated, const angle_range& sector, const angle_range& elevation, bool realign,
           int threads, bool from_air) {
            const sample_array samples(x, "x");
            const auto view = samples.view();
            const subspace::calibration known = calibration_of(calibration);
            const survey_settings settings{ sample_rate,
                                            frequency.value_or(unknown),
                                            region_of(sector, elevation),
                                            calibrated || !known.empty(),
                                            waveforms,
                                            threads,
                                            from_air };
            settings.check(static_cast<int>(std::min<Eigen::Index>(view.rows(), INT_MAX)));
            const long_call interruptible;
            const antenna_array antennas =
                array ? *array : antenna_array::unplaced(static_cast<int>(view.rows()));
            known.check(static_cast<int>(view.rows()));
            const aligned_copy aligned(
                view, known.at_rate(sample_rate), realign,
                antennas.crossing_samples(sample_rate, settings.frequency_hz));
            return survey_samples(aligned.samples(), known.applied_to(antennas), settings);
        },
        "x"_a, "sample_rate"_a, "array"_a = py::none(), "frequency"_a = py::none(),
        "calibration"_a = py::none(), "waveforms"_a = false, "calibrated"_a = false,
        "sector"_a = py::none(), "elevation"_a = py::none(), "realign"_a = true, "threads"_a = 1,
        "from_air"_a = false,
        "The transmissions in x, [channels, samples], in the order in which they begin.\n\n"
        "Without an `array` they have no bearings. `calibrated` vouches for the channels' phases. "
        "With `from_air`, they are found from the emitters as they are heard. "
        "With `waveforms`, each has its own, with the others nulled.");
}

} // namespace gr::subspace::python
