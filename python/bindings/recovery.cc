// SPDX-License-Identifier: GPL-3.0-or-later
#include "recovery.h"
#include "pickling.h"

#include <gnuradio/subspace/array/aligned_copy.h>
#include <gnuradio/subspace/io/report.h>
#include <gnuradio/subspace/recovery/find_sources.h>

namespace gr::subspace::python {

search_region region_of(const angle_range& sector, const angle_range& elevation)
{
    const search_region everywhere;
    return { sector.value_or(everywhere.sector), elevation.value_or(everywhere.elevation) };
}

training_data training_of(const py::object& samples, const calibration& known)
{
    if (samples.is_none())
        return {};
    const sample_array given(samples, "training");
    return training_data::from_samples(aligned_copy(given.view(), known, false).samples());
}

namespace {

template <class Items>
auto first_of(const Items& items, int count)
{
    const auto size = static_cast<int>(items.size());
    return std::vector(items.begin(), items.begin() + std::clamp(count, 0, size));
}

template <class Arrival>
auto direction_class(py::module& module, const char* name, const char* doc)
{
    return py::class_<Arrival>(module, name, doc)
        .def_readonly("azimuth_deg", &Arrival::azimuth_deg, "Clockwise from ahead.")
        .def_readonly("elevation_deg", &Arrival::elevation_deg, "Above the horizon.")
        .def("__repr__", [name](const Arrival& from) {
            return py::str("<{} at azimuth {:.2f}, elevation {:.2f}>")
                .format(name, from.azimuth_deg, from.elevation_deg);
        });
}

//! A source with its column of the result's signatures.
struct listed_source : source {
    cvector signature;
};

std::vector<listed_source> sources_of(const recovery_result& result)
{
    std::vector<listed_source> listed;
    for (const source& found : first_of(result.sources, result.source_count))
        listed.push_back(
            { found, result.signatures.col(static_cast<Eigen::Index>(listed.size())) });
    return listed;
}

void bind_source(py::module& module)
{
    direction_class<direction>(module, "Direction", "A direction, in degrees.");
    direction_class<path>(module, "Path", "One way by which a source arrives.")
        .def_readonly("power_db", &path::power_db, "Per antenna, over the thermal noise.");
    direction_class<source>(module, "Arrival",
                            "One waveform, from the direction of its strongest path. "
                            "Without a geometry it has no paths, and its angles are NaN.")
        .def_readonly("error_deg", &source::error_deg, "The direction's standard error.")
        .def_readonly("power_db", &source::power_db, "Per antenna, over the thermal noise.")
        .def_readonly("fit", &source::fit, "The share of its signature that its paths explain.")
        .def_readonly("interferer", &source::interferer, "Whether it is noise to the others.")
        .def_readonly("id", &source::id, "The same from window to window.")
        .def_readonly("port", &source::port, "The number of its waveform, or -1.")
        .def_property_readonly(
            "paths", [](const source& s) { return first_of(s.paths, s.path_count); },
            "Strongest first.")
        .def_property_readonly(
            "ambiguities",
            [](const source& s) { return first_of(s.ambiguities, s.ambiguity_count); },
            "Mirror images, grating lobes and other directions that fit nearly as well.");
    py::class_<listed_source, source>(module, "Source", "An arrival, with its signature.")
        .def_readonly("signature", &listed_source::signature,
                      "How the antennas respond to it, with a mean power of 1.");
    pickle_by<listed_source>(
        [](const listed_source& s) { return std::tuple(bytes_of<source>(s), s.signature); },
        [](const auto& state) {
            return listed_source{ plain_from<source>(std::get<0>(state)), std::get<1>(state) };
        });
}

void bind_recovery_result(py::module& module)
{
    using self = const recovery_result&;
    py::class_<recovery_result> bound(module, "RecoveryResult",
                                      "What recovery says of one window in one band.");
    add_decision_attributes(
        bound, [](py::handle result) -> const decision& { return result.cast<self>().sensed; });
    bound.def_property_readonly("sources", &sources_of, "Strongest first.")
        .def_readonly("interference_rank", &recovery_result::interference_rank,
                      "Dimensions treated as noise: trained, interferers and uncounted bursts.")
        .def_property_readonly(
            "spectrum_db",
            [](self r) { return py::array_t<float>(spectrum_points, r.spectrum_db.data()); },
            "Over the noise; point i is at azimuth i degrees.")
        .def_property_readonly(
            "weights",
            [](self r) -> cmatrix {
                return r.weights.leftCols(
                    std::clamp<Eigen::Index>(r.source_count, 0, r.weights.cols()));
            },
            "[channels, sources]: the waveforms are weights.conj().T @ x.")
        .def_readonly("skipped", &recovery_result::skipped, "Left out to keep up with a radio.")
        .def_readonly("skipped_windows", &recovery_result::skipped_windows, "So far.")
        .def("to_json", py::overload_cast<self>(&to_json), "As one line of JSON.")
        .def("__repr__", [](self r) { return "RecoveryResult(" + to_json(r) + ")"; })
        .def_static(
            "from_items",
            [](const py::object& buffer, int channels) {
                return items_in(item_bytes(buffer), recovery_result(checked_channels(channels)));
            },
            "buffer"_a, "channels"_a, "The results in the bytes of a stream.");
}

antenna_array or_unplaced(const std::optional<antenna_array>& array, Eigen::Index channels)
{
    return array ? *array : antenna_array::unplaced(checked_channels(channels));
}

//! One snapshot may come as a vector.
py::object as_columns(const py::object& samples)
{
    const py::array array = py::array::ensure(samples);
    return array && array.ndim() == 1 ? array.attr("reshape")(-1, 1) : samples;
}

} // namespace

void bind_recovery(py::module& module)
{
    bind_source(module);
    bind_recovery_result(module);

    module.def(
        "find_sources",
        [](const py::object& x, const std::optional<antenna_array>& array,
           const py::object& training, const angle_range& sector, const angle_range& elevation,
           bool calibrated, const py::object& given) {
            const calibration known = calibration_of(given);
            const sample_array samples(as_columns(x), "x");
            const training_data learnt = training_of(training, known);
            const auto view = samples.view();
            const long_call interruptible;
            return find_sources(view, or_unplaced(array, view.rows()), region_of(sector, elevation),
                                learnt, calibrated, known);
        },
        "x"_a, "array"_a = py::none(), "training"_a = py::none(), "sector"_a = py::none(),
        "elevation"_a = py::none(), "calibrated"_a = false, "calibration"_a = py::none(),
        "The sources in x, [channels, samples], taken as one window.\n\n"
        "Without an `array` they have signatures and weights, but no bearings. `calibrated` "
        "vouches for the channels' phases. `training` holds samples of the interference alone. "
        "`sector` and `elevation` are ranges "
        "in degrees; by default the search goes round the horizon.");
    module.def(
        "find_sources_in_covariance",
        [](const cmatrix& r, double snapshots, const std::optional<antenna_array>& array,
           const angle_range& sector, const angle_range& elevation, const py::object& training,
           bool calibrated, const py::object& given) {
            const calibration known = calibration_of(given);
            const training_data learnt = training_of(training, known);
            const long_call interruptible;
            return find_sources_in_covariance(r, snapshots, or_unplaced(array, r.rows()),
                                              region_of(sector, elevation), learnt, calibrated,
                                              known);
        },
        "r"_a, "snapshots"_a, "array"_a = py::none(), "sector"_a = py::none(),
        "elevation"_a = py::none(), "training"_a = py::none(), "calibrated"_a = false,
        "calibration"_a = py::none(), "`find_sources` from the mean of x x^H over some snapshots.");

    bind_sparse(module);
    bind_recovery_blocks(module);
}

} // namespace gr::subspace::python
