// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "bindings.h"

#include <cstring>

//! \file
//! These let a bound class be pickled and copied. Like items, pickles hold within one release.

namespace gr::subspace::python {

template <class Bound, class Save, class Load>
void pickle_by(Save save, Load load)
{
    py::reinterpret_borrow<py::class_<Bound>>(py::type::of<Bound>())
        .def(py::pickle([save](const Bound& self) { return py::tuple(py::cast(save(self))); },
                        [load](const py::tuple& state) -> Bound {
                            return load(state.cast<std::invoke_result_t<Save, const Bound&>>());
                        }));
}

template <class Plain>
py::bytes bytes_of(const Plain& plain)
{
    static_assert(std::is_trivially_copyable_v<Plain>);
    return { reinterpret_cast<const char*>(&plain), sizeof plain };
}

inline std::string bytes_of_size(const py::bytes& bytes, std::size_t size)
{
    if (py::len(bytes) != size)
        throw py::value_error("this pickle is from another release of gr-subspace");
    return bytes;
}

template <class Plain>
Plain plain_from(const py::bytes& bytes)
{
    Plain plain;
    std::memcpy(&plain, bytes_of_size(bytes, sizeof plain).data(), sizeof plain);
    return plain;
}

//! For a struct without pointers.
template <class Plain>
void pickle_bytes()
{
    pickle_by<Plain>([](const Plain& self) { return std::tuple(bytes_of(self)); },
                     [](const auto& state) { return plain_from<Plain>(std::get<0>(state)); });
}

//! `members(x)` gives std::tie of them all, each of a type that Python knows.
template <class Bound, class Members>
void pickle_members(Members members)
{
    const auto copies = [](const auto&... each) { return std::tuple(each...); };
    pickle_by<Bound>([=](Bound self) { return std::apply(copies, members(self)); },
                     [=](const auto& state) {
                         Bound self;
                         members(self) = state;
                         return self;
                     });
}

} // namespace gr::subspace::python
