// SPDX-License-Identifier: GPL-3.0-or-later
#include "attempt.h"
#include "io/files.h"
#include "io/occupancy_annotations.h"
#include "io/result_tables.h"

#include <gnuradio/io_signature.h>
#include <gnuradio/subspace/io/report.h>
#include <gnuradio/subspace/sensing/settings.h>

namespace gr::subspace {

namespace {

std::size_t result_bytes(int channels, result_kind kind)
{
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
          d_annotations(channels)
    {
        if (format == result_format::csv)
            append_csv_header(kind, d_lines);
    }

    void set_station(const kraken_station& station) override
    {
        // The app's reader knows no quoting.
        for (const std::string& field : { station.id, station.array_type })
            if (field.empty() || field != printable(field) || field.find_first_of("=+-@") == 0 ||
                field.find_first_of(",\"") != std::string::npos)
                refuse("station or array_type is ", quote(field), ", but must be plain ASCII ",
                       "without commas or quotes, and must not start with =, +, - or @");
        require_range("latitude", station.latitude, -90, 90);
        require_range("longitude", station.longitude, -180, 180);
        require_range("heading_deg", station.heading_deg, -360, 360);
        const std::lock_guard lock(d_mutex);
        d_station = station;
    }

    int work(int noutput_items, gr_vector_const_void_star& in,
             gr_vector_void_star& /*out*/) override
    {
        const std::lock_guard lock(d_mutex);
        const std::size_t size = input_signature()->sizeof_stream_item(0);
        const bool written = attempt(d_logger, [&] {
            for (int k = 0; k < noutput_items; ++k) {
                const char* item = static_cast<const char*>(in[0]) + k * size;
                if (d_kind == result_kind::decision)
                    add(item, d_result.sensed);
                else
                    add(item, d_result);
            }
            write_lines();
        });
        return written ? noutput_items : WORK_DONE;
    }

    bool stop() override
    {
        const std::lock_guard lock(d_mutex);
        attempt(d_logger, [this] {
            if (d_format == result_format::sigmf)
                d_annotations.save(d_path);
            else if (failure().empty())
                write_lines();
        });
        return true;
    }

private:
    template <class Result>
    void add(const void* item, Result& result)
    {
        read_item(item, result);
        switch (d_format) {
        case result_format::jsonl:
            (d_lines += to_json(result)) += '\n';
            break;
        case result_format::csv:
            append_csv(result, d_lines);
            break;
        case result_format::kraken:
            append_kraken_csv(d_result, d_station, d_lines);
            break;
        case result_format::sigmf:
            d_annotations.add(d_result.sensed);
        }
    }

    //! The file is touched only once the flowgraph runs.
    void write_lines()
    {
        if (d_format == result_format::sigmf)
            return;
        if (!d_file)
            d_file.emplace(d_path, true);
        d_file->write(d_lines);
        d_lines.clear();
    }

    const result_kind d_kind;
    const result_format d_format;
    const std::string d_path;
    std::mutex d_mutex;
    recovery_result d_result;
    kraken_station d_station;
    occupancy_annotations d_annotations;
    std::optional<output_file> d_file;
    std::string d_lines;
};

} // namespace

result_sink::sptr result_sink::make(int channels, result_kind kind, const std::string& path,
                                    result_format format, bool overwrite)
{
    checked_channels(channels);
    if (format == result_format::kraken && kind != result_kind::recovery_result)
        refuse("format is kraken, which needs bearings, so kind must be recovery_result");
    if (path != "-")
        require_writable(path, overwrite);
    return gnuradio::make_block_sptr<result_sink_impl>(channels, kind, path, format);
}

} // namespace gr::subspace
