// SPDX-License-Identifier: GPL-3.0-or-later
#include "attempt.h"
#include "field/kraken_formats.h"
#include "field/station_keys.h"
#include "io/files.h"
#include "io/occupancy_annotations.h"
#include "io/report_json.h"
#include "io/result_tables.h"

#include <gnuradio/io_signature.h>
#include <gnuradio/subspace/io/report.h>
#include <gnuradio/subspace/sensing/settings.h>

#include <utility>

namespace gr::subspace {

namespace {

std::size_t result_bytes(int channels, result_kind kind)
{
    if (kind == result_kind::transmission)
        return item_size(transmission(channels));
    return kind == result_kind::decision ? item_size(decision(channels))
                                         : item_size(recovery_result(channels));
}

class result_sink_impl final : public result_sink, attempting
{
public:
    result_sink_impl(int channels, result_kind kind, std::string path, result_format format)
        : gr::sync_block("result_sink",
                         io_signature::make(1, 1, static_cast<int>(result_bytes(channels, kind))),
                         io_signature::make(0, 0, 0)),
          d_kind(kind), d_format(format), d_path(std::move(path)), d_result(channels),
          d_transmission(channels), d_annotations(channels)
    {
    }

    void set_station(const station& from, const std::string& array_type) override
    {
        const std::lock_guard lock(d_mutex);
        d_array_type = checked_array_type(array_type);
        d_station = from;
        d_annotations.set_station(from);
    }

    bool start() override
    {
        const std::lock_guard lock(d_mutex);
        d_guard.emplace();
        if (d_format == result_format::csv && !std::exchange(d_has_header, true)) {
            append_csv_header(d_kind, d_lines);
            d_station_columns = has_station();
            d_lines.insert(d_lines.size() - 1, d_station_columns ? station_columns : "");
        }
        return true;
    }

    int work(int noutput_items, gr_vector_const_void_star& in,
             gr_vector_void_star& /*out*/) override
    {
        const std::lock_guard lock(d_mutex);
        const std::size_t size = input_signature()->sizeof_stream_item(0);
        const bool written = attempt(d_logger, [&] {
            for (int k = 0; k < noutput_items; ++k)
                add(static_cast<const char*>(in[0]) + k * size);
            write_lines();
        });
        return written ? noutput_items : WORK_DONE;
    }

    bool stop() override
    {
        const std::lock_guard lock(d_mutex);
        attempt(d_logger, [this] {
            if (d_format == result_format::sigmf)
                d_annotations.save(checked_path());
            else if (failure().empty())
                write_lines();
        });
        return true;
    }

private:
    void add(const char* item)
    {
        if (d_kind == result_kind::transmission) {
            read_item(item, d_transmission);
            // Each second of a drive gives another line of bearing.
            if (d_transmission.state == transmission_state::closed ||
                d_format == result_format::kraken ||
                (d_station.moves() && d_format != result_format::sigmf))
                add(d_transmission, d_transmission, d_transmission);
        } else if (d_kind == result_kind::decision) {
            read_item(item, d_result.sensed);
            add(d_result.sensed, d_result, d_result.sensed);
        } else {
            read_item(item, d_result);
            add(d_result, d_result, d_result.sensed);
        }
    }

    //! The same result, as the tables, `view_of` and the annotations each take it.
    template <class Result, class Viewed, class Marked>
    void add(const Result& result, const Viewed& viewed, const Marked& marked)
    {
        switch (d_format) {
        case result_format::jsonl:
            add_json(json_of(result), has_station() ? view_of(viewed) : air_view());
            break;
        case result_format::csv:
            append_csv(result, d_station_columns ? d_rows : d_lines);
            if (d_station_columns)
                add_station_cells(view_of(viewed));
            break;
        case result_format::kraken:
            add_kraken_lines(view_of(viewed));
            break;
        case result_format::sigmf:
            d_annotations.add(marked);
        }
    }

    bool has_station() const { return d_station.placed() || d_station.id() != station().id(); }

    void add_json(output_json object, const air_view& view)
    {
        if (has_station())
            add_station_keys(object, d_station.id(), d_station.at(view.time_s, view.duration_s()));
        (d_lines += object.dump()) += '\n';
    }

    //! To `d_rows`, which has one for each sighting, or else one alone.
    void add_station_cells(air_view view)
    {
        const place where = d_station.at(view.time_s, view.duration_s());
        view.sightings.resize(std::max<std::size_t>(view.sightings.size(), 1));
        std::istringstream rows(std::exchange(d_rows, ""));
        for (const sighting& seen : view.sightings) {
            std::string row;
            std::getline(rows, row);
            row += station_cells(d_station.id(), where, seen.azimuth_deg, seen.other_azimuths_deg);
            d_lines += row + '\n';
        }
    }

    void add_kraken_lines(air_view view)
    {
        auto& all = view.sightings;
        all.erase(std::remove_if(all.begin(), all.end(),
                                 [&](const sighting& seen) { return !d_pace.admits(view, seen); }),
                  all.end());
        for (const kraken_report& report : kraken_reports(view, d_station))
            d_lines += kraken_line(report, d_station.id(), d_array_type);
    }

    //! The file is touched only once the flowgraph runs.
    const std::string& checked_path() const
    {
        d_guard->require_unread(d_path);
        return d_path;
    }

    void write_lines()
    {
        if (d_format == result_format::sigmf)
            return;
        if (!d_file)
            d_file.emplace(checked_path(), true);
        d_file->write(d_lines);
        d_lines.clear();
    }

    const result_kind d_kind;
    const result_format d_format;
    const std::string d_path;
    std::mutex d_mutex;
    recovery_result d_result;
    transmission d_transmission;
    station d_station;
    std::string d_array_type = "UCA";
    kraken_pace d_pace;
    bool d_has_header = false;
    bool d_station_columns = false;
    occupancy_annotations d_annotations;
    std::optional<output_guard> d_guard;
    std::optional<output_file> d_file;
    std::string d_rows;
    std::string d_lines;
};

} // namespace

void result_sink::set_station(const kraken_station& fixed)
{
    const bool nowhere = fixed.latitude == 0 && fixed.longitude == 0 && fixed.heading_deg == 0;
    set_station(nowhere ? station(fixed.id)
                        : station(fixed.id, fixed.latitude, fixed.longitude, fixed.heading_deg),
                fixed.array_type);
}

result_sink::sptr result_sink::make(int channels, result_kind kind, const std::string& path,
                                    result_format format, bool overwrite)
{
    checked_channels(channels);
    if (format == result_format::kraken && kind == result_kind::decision)
        refuse("format is kraken, which needs bearings, so kind must not be decision");
    if (path != "-")
        require_writable(path, overwrite);
    return gnuradio::make_block_sptr<result_sink_impl>(channels, kind, path, format);
}

} // namespace gr::subspace
