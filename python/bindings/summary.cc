// SPDX-License-Identifier: GPL-3.0-or-later
#include "bindings.h"

#include <gnuradio/subspace/io/report.h>
#include <gnuradio/subspace/summary_sink.h>

namespace gr::subspace::python {

namespace {

template <class Value>
py::array_t<Value> array_of(const std::vector<Value>& values)
{
    return py::array_t<Value>(static_cast<py::ssize_t>(values.size()), values.data());
}

std::string advice(distrust reason)
{
    return reason == distrust::none ? "" : std::string(name(reason)) + ": " + remedy(reason);
}

void bind_tallies(py::module& module)
{
    py::class_<bearing_tally>(module, "BearingTally", "Means over the sources from one direction.")
        .def_readonly("azimuth_deg", &bearing_tally::azimuth_deg)
        .def_readonly("elevation_deg", &bearing_tally::elevation_deg)
        .def_readonly("error_deg", &bearing_tally::error_deg)
        .def_readonly("power_db", &bearing_tally::power_db)
        .def_readonly("latest", &bearing_tally::latest)
        .def_readonly("paths", &bearing_tally::paths)
        .def_readonly("windows", &bearing_tally::windows)
        .def_readonly("interferer_windows", &bearing_tally::interferer_windows);

    py::class_<band_tally>(module, "BandTally", "All the windows of one band at one tuning.")
        .def_readonly("band", &band_tally::band)
        .def_property_readonly("frequency_hz",
                               [](const band_tally& band) { return if_known(band.frequency_hz); })
        .def_readonly("windows", &band_tally::windows)
        .def_readonly("occupied_windows", &band_tally::occupied_windows)
        .def_readonly("empty_windows", &band_tally::empty_windows)
        .def_readonly("skipped_windows", &band_tally::skipped_windows)
        .def_readonly("untrusted_windows", &band_tally::untrusted_windows)
        .def_readonly("full_windows", &band_tally::full_windows)
        .def_property_readonly(
            "windows_by_distrust",
            [](const band_tally& band) {
                std::map<std::string, std::uint64_t> named;
                for (const auto& [reason, windows] : band.windows_by_distrust)
                    named[advice(reason)] = windows;
                return named;
            },
            "By the reason and its remedy.")
        .def_readonly("windows_by_count", &band_tally::windows_by_count)
        .def_readonly("bearings", &band_tally::bearings)
        .def_readonly("last_on_port", &band_tally::last_on_port);

    py::class_<channel_tally>(module, "ChannelTally", "One channel's health over many windows.")
        .def_property_readonly("state", [](const channel_tally& c) { return name(c.latest.state); })
        .def_readonly("last_slip_samples", &channel_tally::last_slip_samples)
        .def_property_readonly("windows_by_state", [](const channel_tally& channel) {
            std::map<std::string, std::uint64_t> named;
            for (std::size_t state = 0; state < channel.windows_by_state.size(); ++state)
                if (channel.windows_by_state[state] > 0)
                    named[name(static_cast<channel_state>(state))] =
                        channel.windows_by_state[state];
            return named;
        });
}

void bind_history(py::module& module)
{
    using column = summary_column;
    py::class_<column>(module, "SummaryColumn",
                       "Neighbouring windows. Counts, flags and the statistic are the largest of "
                       "theirs; the rest shows the first.")
        .def_readonly("sample_start", &column::sample_start)
        .def_readonly("sample_end", &column::sample_end)
        .def_readonly("windows", &column::windows)
        .def_property_readonly("counts", [](const column& c) { return array_of(c.counts); })
        .def_property_readonly("occupied", [](const column& c) { return array_of(c.occupied); })
        .def_readonly("emitters", &column::emitters)
        .def_readonly("statistic", &column::statistic)
        .def_readonly("eigenvalues", &column::eigenvalues)
        .def_readonly("sources", &column::sources)
        .def_property_readonly("trusted",
                               [](const column& c) { return c.untrusted == distrust::none; })
        .def_property_readonly("spectrum_db",
                               [](const column& c) { return array_of(c.spectrum_db); });

    using region = occupied_region;
    py::class_<region>(module, "OccupiedRegion", "A run of windows of one band with one count.")
        .def_property_readonly("sample_start", [](const region& r) { return r.span.sample_start; })
        .def_property_readonly("sample_count", [](const region& r) { return r.span.sample_count; })
        .def_property_readonly("band", [](const region& r) { return r.span.band; })
        .def_property_readonly("frequency_hz",
                               [](const region& r) { return if_known(r.span.frequency_hz); })
        .def_readonly("count", &region::count);
}

} // namespace

void bind_summary(py::module& module)
{
    bind_tallies(module);
    bind_history(module);
    py::class_<run_summary>(module, "RunSummary", "What many windows found.")
        .def_property_readonly("bands", &run_summary::bands)
        .def_property_readonly("channels", &run_summary::channels)
        .def_property_readonly("columns", &run_summary::columns, "At most 1024, in time order.")
        .def_property_readonly("regions", &run_summary::regions)
        .def_property_readonly(
            "sample_rate",
            [](const run_summary& summary) { return if_known(summary.last_span().sample_rate); })
        .def_property_readonly(
            "untrusted",
            [](const run_summary& summary) { return advice(summary.last_span().untrusted); },
            "Why the latest bearings should not be believed and what to do, or an empty string.");

    block_class<summary_sink, gr::sync_block, gr::block>(
        module, "summary_sink",
        "Digests decisions or recovery results, for a program to look at at its own pace.")
        .def(py::init(&summary_sink::make), "channels"_a, "recovered"_a = false,
             "keep_regions"_a = false, "With `recovered`, the input is recovery results.")
        .def("take_summary", &summary_sink::take_summary, "All that arrived since the last call.")
        .def("take_changes", &summary_sink::take_changes,
             "Up to 256 results, since the last call, that differ notably from the one before.")
        .def("samples", &summary_sink::samples, "Where the latest window ends.");
}

} // namespace gr::subspace::python
