// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/subspace/kraken_source.h>

namespace gr::subspace::python {

void bind_kraken(py::module& module)
{
    block_class<kraken_source, gr::sync_block, gr::block>(
        module, "kraken_source", "Streams a KrakenSDR from its Heimdall server, version 1 or 2.")
        .def(py::init([](std::optional<int> channels, const std::string& address,
                         std::optional<double> frequency, std::optional<double> gain_db,
                         std::optional<int> protocol, std::optional<int> control_port,
                         std::optional<double> sample_rate) {
                 kraken_settings settings = kraken_settings::at(address);
                 settings.protocol = protocol.value_or(0);
                 settings.control_port = control_port.value_or(0);
                 settings.sample_rate = sample_rate.value_or(unknown);
                 settings.frequency_hz = frequency.value_or(unknown);
                 settings.gain_db = gain_db.value_or(unknown);
                 const long_call interruptible;
                 return kraken_source::make(channels.value_or(0), settings);
             }),
             "channels"_a = 5, "address"_a = kraken_settings().host, "frequency"_a = py::none(),
             "gain_db"_a = py::none(), "protocol"_a = py::none(), "control_port"_a = py::none(),
             "sample_rate"_a = py::none(),
             "`address` is [kraken://]HOST[:PORT]. With `channels` None it connects and tunes at "
             "once, and waits for a usable frame. `sample_rate` wins over the server's.")
        .def("channels", &kraken_source::channels, "The number of outputs.")
        .def(
            "host", [](const kraken_source& self) { return self.settings().host; },
            "Where the server runs.")
        .def(
            "port", [](const kraken_source& self) { return self.settings().port; },
            "The data port; 0 stands for 5000, then 8091.")
        .def(
            "frequency", [](const kraken_source& self) { return if_known(self.frequency_hz()); },
            "In Hz, as the latest frame gave it.")
        .def(
            "sample_rate", [](const kraken_source& self) { return if_known(self.sample_rate()); },
            "In Hz, as the latest frame gave it.")
        .def(
            "set_frequency",
            [](kraken_source& self, std::optional<double> frequency) {
                if (frequency)
                    self.set_frequency(*frequency);
            },
            "frequency"_a, "Retunes, in Hz; None keeps the tuning.")
        .def(
            "set_gain",
            [](kraken_source& self, std::optional<double> gain_db) {
                if (gain_db)
                    self.set_gain(*gain_db);
            },
            "gain_db"_a, "Sets every tuner's gain; None keeps it.")
        .def("dropped", &kraken_source::dropped, "Frames by the reason why they were dropped.")
        .def("reconnects", &kraken_source::reconnects, "How often the connection was lost.");
}

} // namespace gr::subspace::python
