// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "bindings.h"

#include <gnuradio/subspace/sensing/order_fitting.h>
#include <gnuradio/subspace/sensing/settings.h>

#include <cmath>

namespace gr::subspace::python {

template <class... Types>
struct arguments {
};

//! Wraps `call(before..., settings, after...)` as a function that takes each sensing setting on
//! its own. SENSING_KEYWORDS names them.
template <class... Before, class... After, class Call>
auto with_sensing_settings(arguments<Before...>, arguments<After...>, Call call)
{
    return [call](Before... before, std::optional<int> frame_len, int frames, int bands,
                  std::optional<int> hop, const std::string& averaging,
                  std::optional<int> dimension, double tolerance_db, bool remove_dc,
                  const py::object& noise, double false_alarm, std::optional<double> sample_rate,
                  std::optional<double> frequency, int threads, const py::object& calibration,
                  bool realign, std::optional<double> tune, std::optional<double> bandwidth,
                  std::optional<double> channel_rate, After... after) {
        sensing_settings settings;
        settings.frame_len = frame_len;
        settings.frames = frames;
        settings.bands = bands;
        settings.hop = hop;
        settings.average = averaging_named(averaging);
        settings.dimension = dimension;
        settings.tolerance_db = tolerance_db;
        settings.remove_dc = remove_dc;
        if (!noise.is_none())
            settings.noise = sample_array(noise, "noise").view();
        settings.false_alarm = false_alarm;
        settings.sample_rate = sample_rate.value_or(unknown);
        settings.frequency_hz = frequency.value_or(unknown);
        settings.threads = threads;
        settings.calibration = calibration_of(calibration);
        settings.realign = realign;
        settings.channel = { tune.value_or(unknown), bandwidth.value_or(unknown),
                             channel_rate.value_or(unknown) };
        return call(before..., settings, after...);
    };
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): a list of arguments
#define SENSING_KEYWORDS                                                                           \
    "frame_len"_a = py::none(), "frames"_a = 16, "bands"_a = 1, "hop"_a = py::none(),              \
    "averaging"_a = "block", "dimension"_a = py::none(), "tolerance_db"_a = 1.0,                   \
    "remove_dc"_a = true, "noise"_a = py::none(), "false_alarm"_a = 1e-3,                          \
    "sample_rate"_a = py::none(), "frequency"_a = py::none(), "threads"_a = 1,                     \
    "calibration"_a = py::none(), "realign"_a = true, "tune"_a = py::none(),                       \
    "bandwidth"_a = py::none(), "channel_rate"_a = py::none()

//! The setters that a block takes over from Frame Subspaces.
template <class Block, class... Options>
void add_sensing_setters(py::class_<Block, Options...>& bound)
{
    bound
        .def("learn_noise", &Block::learn_noise, "windows"_a = 16,
             "The band is quiet for the next windows: learn its noise and count against that.")
        .def("set_tolerance_db", &Block::set_tolerance_db, "tolerance_db"_a,
             "By how much noise may be stronger in one direction.")
        .def("set_false_alarm", &Block::set_false_alarm, "false_alarm"_a,
             "The false-alarm probability of a decision in the calibrated mode.")
        .def(
            "set_frequency",
            [](Block& block, std::optional<double> hz) {
                block.set_frequency(hz.value_or(unknown));
            },
            "frequency"_a, "For a retune that carries no tag. With None, the tags decide again.");
}

//! The setters that a block takes over from Tune.
template <class Block, class... Options>
void add_tuning_setters(py::class_<Block, Options...>& bound)
{
    bound
        .def("set_tune", &Block::set_tune, "tune"_a,
             "A radio frequency within the band, or else an offset.")
        .def("set_bandwidth", &Block::set_bandwidth, "bandwidth"_a, "The channel's rate stays.");
}

//! Items of one type from a buffer of their bytes.
template <class Item>
std::vector<Item> items_in(const py::array_t<std::uint8_t, py::array::c_style>& bytes, Item item)
{
    const std::size_t size = item_size(item);
    if (bytes.size() % size != 0)
        throw py::value_error("the buffer holds " + std::to_string(bytes.size()) +
                              " bytes, but must hold a multiple of " + std::to_string(size));
    std::vector<Item> items(bytes.size() / size, item);
    for (std::size_t k = 0; k < items.size(); ++k)
        read_item(bytes.data() + k * size, items[k]);
    return items;
}

//! From bytes, an array of bytes or a list of them, as a vector sink gives.
py::array_t<std::uint8_t, py::array::c_style> item_bytes(const py::object& buffer);

//! Gives a class the attributes of a decision; `part` finds the decision in an instance.
void add_decision_attributes(py::handle bound, const decision& (*part)(py::handle));

void bind_sensing_blocks(py::module& module);

} // namespace gr::subspace::python
