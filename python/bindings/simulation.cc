// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/subspace/scene_source.h>

namespace gr::subspace::python {

namespace {

//! Takes whole floats too, since times are usually products with a sample rate.
std::uint64_t whole_samples(const char* name, std::optional<double> value)
{
    if (value && !(*value >= 0 && *value < 1e19))
        throw py::value_error(
            py::str("{} is {:g}, but must be from 0 to 1e19").format(name, *value));
    return static_cast<std::uint64_t>(std::round(value.value_or(0)));
}

emitter make_emitter(double azimuth_deg, double power_db, const std::string& waveform,
                     double elevation_deg, std::optional<double> bandwidth,
                     std::optional<double> offset, const std::vector<arrival>& echoes, int scatter,
                     double start, std::optional<double> duration, std::optional<double> period,
                     double drift_deg, bool fading, const std::optional<cvector>& signature,
                     std::optional<double> scatter_db, int delay_spread, double doppler,
                     const std::vector<double>& hops, std::optional<double> sweep)
{
    emitter made;
    made.waveform = modulation_named(waveform);
    made.power_db = power_db;
    made.arrivals = { { azimuth_deg, elevation_deg, 1, 0, signature.value_or(cvector()) } };
    made.arrivals.insert(made.arrivals.end(), echoes.begin(), echoes.end());
    made.scatter = scatter;
    made.bandwidth = bandwidth.value_or(
        made.waveform == modulation::noise || made.waveform == modulation::pulse ? 1 : 0.25);
    made.offset = offset.value_or(made.waveform == modulation::tone ? 0.1 : 0); // else it is DC
    made.start = whole_samples("start", start);
    made.duration = whole_samples("duration", duration);
    made.period = whole_samples("period", period);
    made.drift_deg = drift_deg;
    made.fading = fading;
    made.scatter_db = scatter_db.value_or(unknown);
    made.delay_spread = delay_spread;
    made.doppler = doppler;
    made.hops = hops;
    made.sweep = sweep.value_or(0);
    if (!hops.empty() && !duration)
        made.duration = made.period;
    return made;
}

scene_settings make_scene_settings(const antenna_array& array, const std::vector<emitter>& emitters,
                                   const std::string& impairments, std::uint64_t seed,
                                   std::uint64_t take, std::optional<int> frame_len,
                                   double noise_power)
{
    scene_settings settings(array);
    settings.emitters = emitters;
    settings.impairments = impairments;
    settings.seed = seed;
    settings.take = take;
    settings.frame_len = frame_len.value_or(0);
    settings.noise_power = noise_power;
    return settings;
}

void bind_emitter(py::module& module)
{
    py::class_<arrival>(module, "Echo", "A further path of an emitter.")
        .def(py::init([](double azimuth_deg, cdouble gain, int delay, double elevation_deg,
                         double doppler) {
                 return arrival{ azimuth_deg, elevation_deg, gain, delay, {}, doppler };
             }),
             "azimuth_deg"_a, "gain"_a = 0.5, "delay_samples"_a = 0, "elevation_deg"_a = 0.0,
             "doppler"_a = 0.0,
             "`gain` is complex, and relative to the direct path. `doppler` shifts this path by a "
             "fraction of the sample rate.");

    py::class_<emitter>(module, "Emitter", "A simulated transmitter.")
        .def(py::init(&make_emitter), "azimuth_deg"_a = 0.0, "power_db"_a = 10.0,
             "waveform"_a = "noise", py::kw_only(), "elevation_deg"_a = 0.0,
             "bandwidth"_a = py::none(), "offset"_a = py::none(), "echoes"_a = py::tuple(),
             "scatter"_a = 0, "start"_a = 0, "duration"_a = py::none(), "period"_a = py::none(),
             "drift_deg"_a = 0.0, "fading"_a = false, "signature"_a = py::none(),
             "scatter_db"_a = py::none(), "delay_spread"_a = 0, "doppler"_a = 0.0,
             "hops"_a = py::tuple(), "sweep"_a = py::none(),
             R"(`waveform` is "noise", "tone", "fm", "qpsk", "voice", "am", "fsk", "ook", "pulse",
"chirp" or "ofdm". `power_db` is per antenna, over the noise. `bandwidth` (default 1 for noise and pulse, else 0.25; QPSK's symbol rate) and `offset` (default 0.1 for a tone,
else 0) are fractions of the sample rate. `scatter` adds so many weaker paths from random directions. It is on from
sample `start` for `duration` samples, again every `period`, and turns by `drift_deg` a sample.
`signature` replaces the direction with the elements' response; `fading` redraws it every frame.
The scatter has `scatter_db` in all, and comes up to `delay_spread` samples late. With `doppler` the
array moves ahead. `hops` are added to `offset`, one each `period`. A chirp takes `sweep` samples.)")
        .def_property_readonly("azimuth_deg",
                               [](const emitter& e) { return e.arrivals[0].azimuth_deg; })
        .def_property_readonly("elevation_deg",
                               [](const emitter& e) { return e.arrivals[0].elevation_deg; })
        .def_property_readonly("waveform", [](const emitter& e) { return name(e.waveform); })
        .def_readonly("power_db", &emitter::power_db)
        .def("__repr__",
             [](const emitter& e) {
                 return py::str("<{:g} dB {} at {:g}>")
                     .format(e.power_db, name(e.waveform), e.arrivals[0].azimuth_deg);
             })
        .def("share_on", &emitter::share_on, "sample_start"_a, "sample_count"_a,
             "The share of these samples during which it transmits.");

    py::class_<sent_transmission>(module, "SentTransmission",
                                  "A simulated emitter's stay on one frequency.")
        .def_readonly("emitter", &sent_transmission::emitter)
        .def_readonly("sample_start", &sent_transmission::sample_start)
        .def_readonly("sample_count", &sent_transmission::sample_count)
        .def_readonly("offset", &sent_transmission::offset, "A fraction of the sample rate.")
        .def_readonly("bandwidth", &sent_transmission::bandwidth,
                      "Occupied, as a fraction of the sample rate.")
        .def_readonly("snr_db", &sent_transmission::snr_db, "On one antenna, within the bandwidth.")
        .def_readonly("azimuth_deg", &sent_transmission::azimuth_deg);

    module.def("busy_band", &busy_band, "seed"_a = 0,
               "Ten Emitters of all kinds, with the times and widths that they have at 2.4 MS/s.");
}

void bind_scene(py::module& module)
{
    py::class_<scene>(module, "Scene", "What an array receives from simulated emitters.")
        .def(py::init([](const antenna_array& array, const std::vector<emitter>& emitters,
                         const std::string& impairments, std::uint64_t seed, std::uint64_t take,
                         std::optional<int> frame_len, double noise_power) {
                 return scene(make_scene_settings(array, emitters, impairments, seed, take,
                                                  frame_len, noise_power));
             }),
             "array"_a, "emitters"_a = py::tuple(), "impairments"_a = "", "seed"_a = 0,
             "take"_a = 0, "frame_len"_a = py::none(), "noise_power"_a = 1.0,
             R"(`impairments` names receiver faults, such as "gain:3,dc,col:4". Another `take` has
the same hardware and paths, and new noise and waveforms. Bursts, gain steps and fading change
every `frame_len` samples (default 64 per channel).)")
        .def_static(
            "scenario",
            [](const std::string& names, int channels, int sources, std::uint64_t seed,
               double snr_db, std::optional<int> frame_len) {
                return scene(
                    scenario(names, channels, sources, seed, snr_db, frame_len.value_or(0)));
            },
            "names"_a, "channels"_a, "sources"_a, "seed"_a = 0, "snr_db"_a = 10.0,
            "frame_len"_a = py::none(),
            R"(A test scene for counting: noise-like sources on random orthogonal signatures, each
`snr_db` over one channel's noise in total. `names` holds impairments, and also "range", "multi",
"echo:D", "doppler:F", "duty:M", "fade", "iq:DB" and "q8:LSB:DB", which change the sources.)")
        .def(
            "generate",
            [](scene& self, double samples, bool waveforms) {
                return self.generate(whole_samples("samples", samples), waveforms);
            },
            "samples"_a, "waveforms"_a = false,
            "The next samples, as [channels, samples]. With `waveforms`, a further row per "
            "emitter holds what it sent, at unit power.")
        .def(
            "symbols",
            [](const scene& self, int index, std::size_t count) {
                return py::array_t<sample>(static_cast<py::ssize_t>(count),
                                           self.symbols(index, count).data());
            },
            "emitter"_a, "count"_a,
            "A QPSK emitter's first symbols. Symbol k peaks at sample k * round(1 / bandwidth).")
        .def(
            "transmissions",
            [](const scene& self, double samples) {
                auto sent =
                    transmissions_of(self.settings().emitters, whole_samples("samples", samples));
                for (sent_transmission& each : sent)
                    each.snr_db -= 10 * std::log10(self.settings().noise_power);
                return sent;
            },
            "samples"_a, "What is sent within the scene's first `samples`, by its start.")
        .def("quiet", &scene::quiet, "The same receiver at steady gain, with nothing on the air.")
        .def_property_readonly("array", [](const scene& self) { return self.settings().array; })
        .def_property_readonly("emitters",
                               [](const scene& self) { return self.settings().emitters; })
        .def_property_readonly("signatures", &scene::signatures,
                               "[channels, emitters]: the response to each unit waveform.");
}

} // namespace

void bind_simulation(py::module& module)
{
    bind_emitter(module);
    bind_scene(module);
    block_class<scene_source, gr::sync_block, gr::block>(
        module, "scene_source",
        "Streams a Scene: an output per antenna, then optionally one per emitter's waveform.")
        .def(py::init([](const antenna_array& array, const std::vector<emitter>& emitters,
                         const std::string& impairments, std::uint64_t seed, std::uint64_t take,
                         std::optional<int> frame_len, double noise_power,
                         std::optional<double> samples, std::optional<double> sample_rate,
                         bool throttle) {
                 return scene_source::make(make_scene_settings(array, emitters, impairments, seed,
                                                               take, frame_len, noise_power),
                                           whole_samples("samples", samples),
                                           sample_rate.value_or(unknown), throttle);
             }),
             "array"_a, "emitters"_a = py::tuple(), "impairments"_a = "", "seed"_a = 0,
             "take"_a = 0, "frame_len"_a = py::none(), "noise_power"_a = 1.0,
             "samples"_a = py::none(), "sample_rate"_a = py::none(), "throttle"_a = false,
             "Takes Scene's settings. It ends after `samples`, if given, and with `throttle` it "
             "keeps to `sample_rate`.")
        .def("set_emitters", &scene_source::set_emitters, "emitters"_a,
             "Changes the emitters, but not their number.");
}

} // namespace gr::subspace::python
