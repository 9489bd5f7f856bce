// SPDX-License-Identifier: GPL-3.0-or-later
#include "sensing.h"

#include <gnuradio/subspace/suppress.h>
#include <gnuradio/subspace/tune.h>

namespace gr::subspace::python {

namespace {

using maybe = std::optional<double>;

tuning tuning_of(maybe tune_hz, maybe bandwidth_hz, maybe channel_rate)
{
    return { tune_hz.value_or(unknown), bandwidth_hz.value_or(unknown),
             channel_rate.value_or(unknown) };
}

void bind_tune(py::module& module)
{
    auto block = block_class<tune, gr::block>(
        module, "tune",
        "Tunes all antennas to one radio channel, and keeps their relative phases.");
    add_tuning_setters(block);
    block
        .def(py::init([](int channels, maybe tune_hz, maybe bandwidth, maybe sample_rate,
                         maybe frequency, maybe channel_rate, bool remove_dc) {
                 return tune::make(channels, tuning_of(tune_hz, bandwidth, channel_rate),
                                   sample_rate.value_or(unknown), frequency.value_or(unknown),
                                   remove_dc);
             }),
             "channels"_a, "tune"_a = py::none(), "bandwidth"_a = py::none(),
             "sample_rate"_a = py::none(), "frequency"_a = py::none(),
             "channel_rate"_a = py::none(), "remove_dc"_a = true,
             R"(`tune` is a radio frequency within the band, or else an offset, and `bandwidth` is
12.5 kHz unless given. `sample_rate` and `frequency` are the input's, if it has no tags. The output
rate is the input's over a whole number, and at least `channel_rate`.)")
        .def(
            "set_frequency", [](tune& self, maybe hz) { self.set_frequency(hz.value_or(unknown)); },
            "frequency"_a, "The input's centre, for a retune that carries no tag.");

    module.def(
        "tuned_rate",
        [](double sample_rate, maybe bandwidth, maybe channel_rate) {
            return sample_rate / tuning_of({}, bandwidth, channel_rate).decimation(sample_rate);
        },
        "sample_rate"_a, "bandwidth"_a = py::none(), "channel_rate"_a = py::none(),
        "The sample rate that comes out of tuning.");
    module.def(
        "tune_samples",
        [](const py::object& x, double sample_rate, maybe tune_hz, maybe bandwidth, maybe frequency,
           maybe channel_rate, bool remove_dc) {
            const sample_array samples(x, "x");
            const long_call interruptible;
            return tune_samples(samples.view(), tuning_of(tune_hz, bandwidth, channel_rate),
                                sample_rate, frequency.value_or(unknown), remove_dc);
        },
        "x"_a, "sample_rate"_a, "tune"_a = py::none(), "bandwidth"_a = py::none(),
        "frequency"_a = py::none(), "channel_rate"_a = py::none(), "remove_dc"_a = true,
        "What the block `tune` makes of [channels, samples], at `tuned_rate`.");
}

void bind_suppress(py::module& module)
{
    block_class<suppress, gr::block>(
        module, "suppress_block",
        "Antenna streams in; one stream out, without what stands above the noise.")
        .def(py::init(&suppress::make), "channels"_a, "bins"_a = usual_suppress_bins,
             "reference"_a = py::none(), "The settings are those of `suppress`.");

    module.def("suppress", &suppress::make, "channels"_a, "bins"_a = usual_suppress_bins,
               "reference"_a = py::none(), "With a number of channels: the block.");
    module.def(
        "suppress",
        [](const py::object& x, int bins, std::optional<int> reference) {
            const sample_array samples(x, "x");
            const long_call interruptible;
            return suppress_samples(samples.view(), bins, reference);
        },
        "x"_a, "bins"_a = usual_suppress_bins, "reference"_a = py::none(),
        R"(With [channels, samples]: what the `reference` antenna would hear without the signals
that stand above the noise, in step with x. Echoes must be late by much less than `bins` samples.)");
}

} // namespace

void bind_listening(py::module& module)
{
    bind_tune(module);
    bind_suppress(module);
}

} // namespace gr::subspace::python
