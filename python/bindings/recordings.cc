// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"
#include "paths.h"

#include <gnuradio/subspace/io/geometry_file.h>
#include <gnuradio/subspace/pipe_source.h>
#include <gnuradio/subspace/recording_sink.h>
#include <gnuradio/subspace/recording_source.h>
#include <gnuradio/subspace/result_sink.h>

#include <map>
#include <variant>

namespace gr::subspace::python {

namespace {

using file_paths = std::variant<file_path, std::vector<file_path>>;

recording open_recording(const file_paths& paths, std::optional<double> sample_rate,
                         std::optional<double> frequency, const std::optional<std::string>& format,
                         std::optional<int> channels, const std::optional<std::string>& variable,
                         bool ignore_times, bool calibration_signal)
{
    const auto* one = std::get_if<file_path>(&paths);
    const std::vector<file_path> all = one ? std::vector{ *one } : std::get<1>(paths);
    const long_call interruptible;
    return { { all.begin(), all.end() },
             recording_options{ sample_rate.value_or(unknown), frequency.value_or(unknown),
                                format.value_or(""), channels.value_or(0), variable.value_or(""),
                                ignore_times, calibration_signal } };
}

py::array_t<sample> read_recording(const recording& self, std::uint64_t start,
                                   std::optional<std::uint64_t> count)
{
    start = std::min(start, self.samples());
    const std::uint64_t length = std::min(count.value_or(UINT64_MAX), self.samples() - start);
    py::array_t<sample> samples(
        { py::ssize_t{ self.channels() }, static_cast<py::ssize_t>(length) });
    std::vector<sample*> rows(self.channels());
    for (std::size_t c = 0; c < rows.size(); ++c)
        rows[c] = samples.mutable_data() + c * length;
    {
        const long_call interruptible;
        recording_reader(self).read(start, length, rows.data());
    }
    return samples;
}

void bind_recording(py::module& module)
{
    py::class_<recording>(module, "Recording", "A multi-channel recording on disk.")
        .def(py::init(&open_recording), "paths"_a, "sample_rate"_a = py::none(),
             "frequency"_a = py::none(), "format"_a = py::none(), "channels"_a = py::none(),
             "variable"_a = py::none(), "ignore_times"_a = false, "calibration_signal"_a = false,
             "Opens SigMF, NumPy, MATLAB, WAV, raw or Heimdall .iqf files. The settings are the "
             "command's options; `calibration_signal` reads SigMF's calibration captures.")
        .def_property_readonly(
            "files",
            [](const recording& self) {
                return std::vector<file_path>(self.files().begin(), self.files().end());
            },
            "Every file that it is read from.")
        .def_property_readonly(
            "checksums",
            [](const recording& self) {
                std::vector<
                    std::tuple<std::string, file_path, std::uint64_t, std::uint64_t, std::string>>
                    stated;
                for (const checksum& sum : self.checksums())
                    stated.emplace_back(sum.name, sum.path, sum.offset, sum.size, sum.sha512);
                return stated;
            },
            "(name, file, offset, size, SHA-512) for each checksum that SigMF states.")
        .def_property_readonly("format", &recording::format, "Such as SigMF or NumPy.")
        .def_property_readonly("datatype", &recording::datatype, "By its SigMF name.")
        .def_property_readonly("channels", &recording::channels, "How many there are.")
        .def_property_readonly("samples", &recording::samples, "Whole samples per channel.")
        .def_property_readonly(
            "sample_rate", [](const recording& self) { return if_known(self.sample_rate()); },
            "In Hz, at the start.")
        .def_property_readonly(
            "frequency", [](const recording& self) { return if_known(self.frequency_hz()); },
            "In Hz, at the start.")
        .def_property_readonly(
            "time_s",
            [](const recording& self) {
                const auto& time = self.captures()[0].time;
                return if_known(time ? time->in_seconds() : unknown);
            },
            "Unix time of the first sample.")
        .def_property_readonly(
            "captures", [](const recording& self) { return self.captures().size(); },
            "The number of stretches with a frequency or time of their own.")
        .def_property_readonly("array", &recording::array, "The geometry, if it is stored.")
        .def_property_readonly("warnings", &recording::warnings,
                               "What was cut, left out or assumed.")
        .def("read", read_recording, "start"_a = 0, "count"_a = py::none(),
             "At most `count` samples from `start` on, as complex64 [channels, samples].");

    module.def(
        "read_geometry",
        [](const file_path& path, std::optional<double> frequency) {
            return read_geometry(path, frequency.value_or(unknown));
        },
        "path"_a, "frequency"_a = py::none(),
        "Antenna positions from CSV: x, y and perhaps z, in metres unless the header says more.");
}

recording_source::sptr play(const recording& source, bool repeat, std::optional<int> channels,
                            bool paced)
{
    if (channels && *channels != source.channels())
        throw py::value_error("channels is " + std::to_string(*channels) +
                              ", but the recording has " + std::to_string(source.channels()));
    return recording_source::make(source, repeat, paced);
}

void bind_recording_blocks(py::module& module)
{
    block_class<recording_source, gr::sync_block, gr::block>(
        module, "recording_source", "Plays a recording, with an output for each channel.")
        .def(py::init([](const std::variant<file_path, std::vector<file_path>, recording>& source,
                         bool repeat, std::optional<int> channels,
                         const std::optional<std::string>& format, bool paced,
                         std::optional<double> sample_rate) {
                 if (const auto* opened = std::get_if<recording>(&source))
                     return play(*opened, repeat, channels, paced);
                 const file_paths paths = source.index() == 0 ? file_paths(std::get<0>(source))
                                                              : file_paths(std::get<1>(source));
                 const recording opened =
                     open_recording(paths, sample_rate, {}, format, channels, {}, false, false);
                 for (const std::string& warning : opened.warnings())
                     py::module::import("warnings").attr("warn")(warning);
                 return play(opened, repeat, channels, paced);
             }),
             "recording"_a, "repeat"_a = false, "channels"_a = py::none(), "format"_a = py::none(),
             "paced"_a = false, "sample_rate"_a = py::none(),
             "Takes a Recording, or its paths and settings. If `paced`, it plays in real time.")
        .def("samples_read", &recording_source::samples_read, "Per channel, in this run.");

    block_class<pipe_source, gr::sync_block, gr::block>(
        module, "pipe_source", "Reads interleaved raw samples from a pipe or standard input.")
        .def(py::init([](const file_path& path, const std::string& format, int channels) {
                 return pipe_source::make(path, format, channels);
             }),
             "path"_a, "format"_a, "channels"_a, "`path` is - for standard input.")
        .def("bytes_left_over", &pipe_source::bytes_left_over,
             "Of an incomplete sample at the end.");

    block_class<recording_sink, gr::sync_block, gr::block>(
        module, "recording_sink", "Records its inputs as SigMF, with the geometry and the tags.")
        .def(py::init([](int channels, const file_path& path,
                         const std::optional<antenna_array>& array,
                         std::optional<double> sample_rate, std::optional<double> frequency,
                         bool overwrite) {
                 return recording_sink::make(channels, path, array, sample_rate.value_or(unknown),
                                             frequency.value_or(unknown), overwrite);
             }),
             "channels"_a, "path"_a, "array"_a = py::none(), "sample_rate"_a = py::none(),
             "frequency"_a = py::none(), "overwrite"_a = false,
             "`path` is the stem or either file. The rate and the frequency win over tags.")
        .def("set_station", &recording_sink::set_station, "station"_a,
             "Each capture then says where it was made.");
}

void bind_result_sink(py::module& module)
{
    block_class<result_sink, gr::sync_block, gr::block>(
        module, "result_sink", "Writes decisions or recovery results to a file or standard output.")
        .def(py::init([](int channels, const std::string& kind, const file_path& path,
                         const std::string& format, bool overwrite) {
                 return result_sink::make(
                     channels,
                     choose<result_kind>("kind", kind,
                                         { { "decision", result_kind::decision },
                                           { "recovery_result", result_kind::recovery_result },
                                           { "transmission", result_kind::transmission } }),
                     path,
                     choose<result_format>("format", format,
                                           { { "jsonl", result_format::jsonl },
                                             { "csv", result_format::csv },
                                             { "kraken", result_format::kraken },
                                             { "sigmf", result_format::sigmf } }),
                     overwrite);
             }),
             "channels"_a, "kind"_a = "decision", "path"_a = "-", "format"_a = "jsonl",
             "overwrite"_a = false,
             "`kind` is decision, recovery_result or transmission; `format` is jsonl, csv, kraken "
             "or sigmf.")
        .def(
            "set_station",
            [](result_sink& self, const std::string& station, const std::string& array_type,
               double latitude, double longitude, double heading_deg) {
                self.set_station(
                    kraken_station{ station, array_type, latitude, longitude, heading_deg });
            },
            "station"_a, "array_type"_a = "UCA", "latitude"_a = 0.0, "longitude"_a = 0.0,
            "heading_deg"_a = 0.0, "A station that stands still.")
        .def("set_station",
             py::overload_cast<const station&, const std::string&>(&result_sink::set_station),
             "station"_a, "array_type"_a = "UCA", "Every format then says where the station is.");
}

} // namespace

void bind_recordings(py::module& module)
{
    bind_recording(module);
    bind_recording_blocks(module);
    bind_result_sink(module);
}

} // namespace gr::subspace::python
