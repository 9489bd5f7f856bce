// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

namespace gr::subspace::python {

void long_call::raise_signals()
{
    const py::gil_scoped_acquire acquire;
    if (PyErr_CheckSignals() != 0)
        throw py::error_already_set();
}

namespace {

//! Makes real [channels, samples, 2] complex, and leaves anything else as it is.
py::object with_pairs_joined(const py::handle& given)
{
    const py::array array = py::array::ensure(given);
    if (!array || array.ndim() != 3 || array.shape(2) != 2 || array.dtype().kind() == 'c')
        return py::reinterpret_borrow<py::object>(given);
    const py::object floats = array.attr("astype")("float32", "order"_a = "C", "copy"_a = false);
    return floats.attr("view")("complex64").attr("squeeze")(2);
}

} // namespace

sample_array::sample_array(const py::handle& array, const char* name)
    : d_array(decltype(d_array)::ensure(with_pairs_joined(array)))
{
    if (!d_array)
        throw py::value_error(std::string(name) + " must be an array of numbers");
    if (d_array.ndim() != 2)
        throw py::value_error(std::string(name) + " has " + std::to_string(d_array.ndim()) +
                              " dimensions, but must have 2: [channels, samples]");
}

Eigen::Map<const sample_matrix> sample_array::view() const
{
    return { d_array.data(), d_array.shape(0), d_array.shape(1) };
}

PYBIND11_MODULE(subspace_python, module)
{
    py::module::import("gnuradio.gr"); // registers the blocks' base classes
    module.attr("__version__") = SUBSPACE_VERSION;
    bind_array(module);
    bind_align(module);
    bind_field(module);
    bind_items(module);
    bind_kraken(module);
    bind_listening(module);
    bind_recordings(module);
    bind_sensing(module);
    bind_recovery(module);
    bind_simulation(module);
    bind_summary(module);
    bind_survey(module);
    bind_pickling();
}

} // namespace gr::subspace::python
