// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/block.h>
#include <gnuradio/subspace/array/calibration.h>
#include <gnuradio/subspace/failure_record.h>
#include <gnuradio/subspace/interruption.h>
#include <gnuradio/subspace/types.h>

#include <pybind11/complex.h>
#include <pybind11/eigen.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

namespace gr::subspace::python {

namespace py = pybind11;
using namespace pybind11::literals;

inline std::optional<double> if_known(double value)
{
    return std::isnan(value) ? std::nullopt : std::optional(value);
}

template <class Value>
Value choose(const char* parameter, const std::string& name,
             const std::map<std::string, Value>& choices)
{
    if (choices.count(name))
        return choices.at(name);
    std::string names;
    for (const auto& choice : choices)
        names += (names.empty() ? "" : ", ") + choice.first;
    throw py::value_error(parameter + (" is '" + name) + "', but must be one of " + names);
}

//! A block's Python class, with `failure()`. `Bases` are GNU Radio's, most derived first.
template <class Block, class... Bases>
auto block_class(py::module& module, const char* name, const char* doc)
{
    py::class_<Block, Bases..., gr::basic_block, std::shared_ptr<Block>> bound(
        module, name, doc, py::multiple_inheritance());
    bound.def(
        "failure", [](const Block& block) { return block.failure(); },
        "Why the block stopped early, or an empty string.");
    return bound;
}

//! Holds for a calculation that may take long: other threads run, and Ctrl-C ends it.
class long_call
{
    static void raise_signals();

    py::gil_scoped_release d_release;
    interruption_scope d_scope{ raise_signals };
};

//! Converts any real or complex [channels, samples] array; contiguous complex64 is not copied.
class sample_array
{
public:
    sample_array(const py::handle& array, const char* name);
    Eigen::Map<const sample_matrix> view() const;

private:
    py::array_t<sample, py::array::c_style | py::array::forcecast> d_array;
};

//! From a Calibration, the name of a file, or None or "" for none.
calibration calibration_of(const py::object& given);

void bind_array(py::module& module);
void bind_align(py::module& module);
void bind_field(py::module& module);
void bind_items(py::module& module);
void bind_kraken(py::module& module);
void bind_pickling(); //!< after the classes
void bind_listening(py::module& module);
void bind_recovery(py::module& module);
void bind_recordings(py::module& module);
void bind_sensing(py::module& module);
void bind_simulation(py::module& module);
void bind_summary(py::module& module);
void bind_survey(py::module& module);

} // namespace gr::subspace::python
