// SPDX-License-Identifier: GPL-3.0-or-later
#include "sensing.h"

#include <gnuradio/subspace/io/report.h>
#include <gnuradio/subspace/sensing/order_rules.h>
#include <gnuradio/subspace/sensing/sense.h>

namespace gr::subspace::python {

py::array_t<std::uint8_t, py::array::c_style> item_bytes(const py::object& buffer)
{
    const py::object bytes = py::module::import("builtins").attr("bytes")(buffer);
    return py::module::import("numpy").attr("frombuffer")(bytes, "uint8");
}

void add_decision_attributes(py::handle bound, const decision& (*part)(py::handle))
{
    const py::object property = py::module::import("builtins").attr("property");
    const auto add = [&](const char* name, auto get, const char* doc) {
        const py::cpp_function getter([part, get](py::handle self) { return get(part(self)); },
                                      py::is_method(bound));
        bound.attr(name) = property(getter, py::none(), py::none(), doc);
    };
    using self = const decision&;

    // clang-format off
    add("sample_start", [](self d) { return d.span.sample_start; }, "The window's first sample.");
    add("sample_count", [](self d) { return d.span.sample_count; }, "Its length, at the input.");
    add("time_s", [](self d) { return if_known(d.span.time_s); }, "Of the first sample.");
    add("frequency_hz", [](self d) { return if_known(d.span.frequency_hz); }, "The band's centre.");
    add("sample_rate", [](self d) { return if_known(d.span.sample_rate); }, "Of the input.");
    add("band", [](self d) { return d.span.band; }, "The sub-band, from 0 at the lowest.");
    add("bands", [](self d) { return d.span.bands; }, "How many sub-bands there are.");
    add("count", [](self d) { return d.count; }, "Independent emitters.");
    add("occupied", [](self d) { return d.occupied; }, "Also true for a burst too short to count.");
    add("full", [](self d) { return d.full; }, "There may be more emitters than the array can count.");
    add("frames", [](self d) { return d.frames; }, "Usable frames; 0 if there was no data.");
    add("statistic", [](self d) { return d.statistic; }, "Occupied when over the threshold.");
    add("threshold", [](self d) { return d.threshold; }, "For the statistic.");
    add("eigenvalues", [](self d) { return d.eigenvalues; }, "Of the mean projector, descending.");
    add("spread", [](self d) { return d.spread; }, "The sum of k (1 - k) over the eigenvalues.");
    add("errors", [](self d) { return fitting_errors(d.eigenvalues); }, "E(s), for s from 0 to n.");
    add("basis", [](self d) -> cmatrix { return d.basis.leftCols(std::clamp<Eigen::Index>(d.count, 0, d.basis.cols())); },
        "[channels, count]: the signal subspace.");
    add("flag", [](self d) { return d.basis; }, "Its first s columns are the mean of dimension s.");
    add("chordal_distance", [](self d) { return d.chordal_distance; }, "From the last window.");
    add("principal_angles_deg",
        [](self d) -> rvector { return d.principal_angles_deg.head(std::clamp<Eigen::Index>(d.angle_count, 0, d.basis.cols())); },
        "To the last window's signal subspace.");
    add("trusted", [](self d) { return d.span.untrusted == distrust::none; }, "Whether bearings hold.");
    add("untrusted_reason", [](self d) { return name(d.span.untrusted); }, "Why not, or ''.");
    add("untrusted_remedy", [](self d) { return remedy(d.span.untrusted); }, "What to do then.");
    add("channels", [](self d) { return d.channels; }, "Each channel's health.");
    // clang-format on
}

namespace {

void bind_decision(py::module& module)
{
    py::class_<channel_status>(module, "ChannelStatus", "The health of one channel.")
        .def_property_readonly(
            "state", [](const channel_status& status) { return name(status.state); },
            "'ok', 'slipped', 'clipping', 'dead', 'deaf', 'duplicate', 'not_finite' or "
            "'out_of_step'.")
        .def_readonly("delay_samples", &channel_status::delay_samples,
                      "The slip that was undone; negative means early.")
        .def("__repr__", [](const channel_status& status) {
            return py::str("ChannelStatus({!r}, {})")
                .format(name(status.state), status.delay_samples);
        });

    py::class_<decision> bound(module, "Decision", "What sensing says of one window in one band.");
    add_decision_attributes(
        bound, [](py::handle self) -> const decision& { return self.cast<const decision&>(); });
    bound.def("to_json", py::overload_cast<const decision&>(&to_json), "As one line of JSON.")
        .def("__repr__", [](const decision& result) { return "Decision(" + to_json(result) + ")"; })
        .def_static(
            "from_items",
            [](const py::object& buffer, int channels) {
                return items_in(item_bytes(buffer), decision(checked_channels(channels)));
            },
            "buffer"_a, "channels"_a, "The decisions in the bytes of a stream.");
}

void bind_averaging(py::module& module)
{
    py::class_<subspace_mean>(module, "SubspaceMean", "The mean of subspaces, and its dimension.")
        .def_readonly("order", &subspace_mean::order, "The eigenvalues over 1/2.")
        .def_readonly("eigenvalues", &subspace_mean::eigenvalues, "Of the mean projector.")
        .def_readonly("spread", &subspace_mean::spread, "The sum of k (1 - k) over them.")
        .def_readonly("flag", &subspace_mean::flag,
                      "Its first s columns are the mean of dimension s.")
        .def_property_readonly(
            "basis",
            [](const subspace_mean& mean) -> cmatrix { return mean.flag.leftCols(mean.order); },
            "[n, order], orthonormal.")
        .def_property_readonly(
            "errors", [](const subspace_mean& mean) { return fitting_errors(mean.eigenvalues); },
            "E(s), the mean squared error of the mean of dimension s, for s from 0 to n.");
    module.def("average_subspaces", &average_subspaces, "bases"_a,
               py::call_guard<py::gil_scoped_release>(),
               "Averages the column spaces of [n, q] arrays. q may differ, and may be 0.");
    module.def(
        "estimate_order",
        [](rvector eigenvalues, double snapshots, const std::string& rule, double share,
           double significance) {
            if (!eigenvalues.allFinite())
                throw py::value_error("eigenvalues hold NaN or infinity, but must be finite");
            std::sort(eigenvalues.begin(), eigenvalues.end(), std::greater());
            return estimate_order(eigenvalues, snapshots,
                                  { order_rule_named(rule), share, significance });
        },
        "eigenvalues"_a, "snapshots"_a, "rule"_a = "mdl", "share"_a = 0.9, "significance"_a = 0.01,
        "A covariance's rank by 'profile_likelihood', 'percent_variance' (holding `share`), "
        "'sequential' (at `significance`), 'mdl' or 'aic'.");
}

} // namespace

void bind_sensing(py::module& module)
{
    bind_decision(module);
    bind_averaging(module);
    module.def(
        "sense",
        with_sensing_settings(arguments<const py::object&>(), arguments<>(),
                              [](const py::object& x, const sensing_settings& settings) {
                                  const sample_array samples(x, "x");
                                  const long_call interruptible;
                                  return sense(samples.view(), settings);
                              }),
        "x"_a, SENSING_KEYWORDS,
        "Counts the emitters in [channels, samples]: a decision for each window and band.\n\n"
        "A window is `frames` frames of `frame_len` samples, 64 a channel by default. "
        "`averaging` is 'block', 'sliding' or 'exponential', with a decision every `hop` "
        "frames. `dimension` fixes that of each frame's subspace. `noise` is a capture of "
        "the receiver alone; counts against it have the false-alarm rate `false_alarm`.");
    bind_sensing_blocks(module);
}

} // namespace gr::subspace::python
