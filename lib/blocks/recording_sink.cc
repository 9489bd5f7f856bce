// SPDX-License-Identifier: GPL-3.0-or-later
#include "attempt.h"
#include "io/sigmf_writer.h"
#include "io/tag_json.h"
#include "recordings/sigmf.h"
#include "tag_values.h"

#include <gnuradio/io_signature.h>
#include <gnuradio/subspace/recording_sink.h>

#include <algorithm>
#include <utility>

namespace gr::subspace {

namespace {

constexpr std::size_t longest_label = 20; // that SigMF advises

class recording_sink_impl final : public recording_sink, attempting
{
public:
    recording_sink_impl(int channels, std::string stem, const std::optional<antenna_array>& array,
                        double sample_rate, double frequency_hz)
        : gr::sync_block("recording_sink", io_signature::make(channels, channels, sizeof(sample)),
                         io_signature::make(0, 0, 0)),
          d_stem(std::move(stem)), d_metadata(channels, array, false),
          d_interleaved(std::size_t{ 16384 } / channels * channels), d_rate(sample_rate),
          d_frequency(frequency_hz)
    {
        if (std::isnan(frequency_hz) && array)
            frequency_hz = array->frequency_hz();
        d_metadata.add_capture({ 0, frequency_hz, sample_rate });
    }

    void set_station(const station& from) override { d_metadata.set_station(from); }

    bool start() override
    {
        // An unlock empties GNU Radio's buffers.
        if (d_samples > 0)
            d_metadata.add_capture({ d_samples, unknown, unknown, {}, "flowgraph paused" });
        d_clock.reset();
        d_guard.emplace();
        return true;
    }

    int work(int noutput_items, gr_vector_const_void_star& in,
             gr_vector_void_star& /*out*/) override
    {
        const bool written = attempt(d_logger, [&] {
            note_tags(noutput_items);
            if (!d_data)
                save();
            write_samples(in, noutput_items);
        });
        return written ? noutput_items : WORK_DONE;
    }

    bool stop() override
    {
        attempt(d_logger, [this] { save(); });
        return true;
    }

private:
    //! The files are touched only once the flowgraph runs.
    void save()
    {
        const std::string data = d_stem + ".sigmf-data", metadata = d_stem + ".sigmf-meta";
        if (!d_data) {
            d_guard->require_unread(data);
            d_guard->require_unread(metadata);
            d_data.emplace(data, true);
        }
        d_metadata.save(metadata);
    }

    void write_samples(const gr_vector_const_void_star& in, std::size_t count)
    {
        const std::size_t channels = in.size(), piece = d_interleaved.size() / channels;
        for (std::size_t done = 0; done < count; done += piece) {
            const std::size_t length = std::min(piece, count - done);
            for (std::size_t c = 0; c < channels; ++c)
                for (std::size_t t = 0; t < length; ++t)
                    d_interleaved[t * channels + c] = static_cast<const sample*>(in[c])[done + t];
            d_data->write({ reinterpret_cast<const char*>(d_interleaved.data()),
                            length * channels * sizeof(sample) });
            d_samples += length;
        }
    }

    void note_tags(int count)
    {
        get_tags_in_window(d_tags, 0, 0, count);
        for (const tag_t& tag : d_tags) {
            if (d_metadata.full()) {
                if (!std::exchange(d_warned_full, true))
                    d_logger->warn("the metadata is full, and further tags are not stored");
                return;
            }
            note_tag(d_samples + (tag.offset - nitems_read(0)), tag.key, tag.value);
        }
    }

    void note_tag(std::uint64_t offset, const pmt::pmt_t& key, const pmt::pmt_t& value)
    {
        capture change{ offset };
        if (key == tags::rx_freq)
            change.frequency_hz = tagged(d_frequency, real_number(value).value_or(unknown), change);
        else if (key == tags::rx_rate)
            change.sample_rate =
                tagged(d_rate, real_number(value) > 0 ? *real_number(value) : unknown, change);
        else if (key == tags::rx_time)
            change.time = news_of_time(offset, parse_rx_time(value));
        else if (key == tags::gap)
            change.gap = pmt::write_string(value);
        else
            d_metadata.add_annotation(
                { { "core:sample_start", offset },
                  { "core:sample_count", 1 },
                  { "core:label", pmt::write_string(key).substr(0, longest_label) },
                  { "subspace:tag", pmt::write_string(key) },
                  { "subspace:value", tag_value_to_json(value) } });
        d_metadata.add_capture(change);
    }

    //! A change that the setting hides still begins a capture.
    static double tagged(setting_or_tag& quantity, double value, capture& change)
    {
        if (quantity.tag(value) && quantity.value() != value)
            change.gap = "retuned";
        return quantity.value();
    }

    //! Nothing for a time that the sample count already gives.
    std::optional<timestamp> news_of_time(std::uint64_t offset,
                                          const std::optional<timestamp>& time)
    {
        const double rate = d_metadata.last_capture().sample_rate;
        if (!time || (d_clock && std::abs(time->since(*d_clock) * rate -
                                          static_cast<double>(offset - d_clock_offset)) < 0.5))
            return std::nullopt;
        d_clock_offset = offset;
        return d_clock = time;
    }

    const std::string d_stem;
    sigmf_writer d_metadata;
    std::optional<output_guard> d_guard;
    std::optional<output_file> d_data;
    std::vector<sample> d_interleaved;
    setting_or_tag d_rate;
    setting_or_tag d_frequency;
    std::vector<tag_t> d_tags;
    std::uint64_t d_samples = 0;
    std::optional<timestamp> d_clock;
    std::uint64_t d_clock_offset = 0;
    bool d_warned_full = false;
};

} // namespace

recording_sink::sptr recording_sink::make(int channels, const std::string& path,
                                          const std::optional<antenna_array>& array,
                                          double sample_rate, double frequency_hz, bool overwrite)
{
    require_range("channels", channels, 1, max_channels);
    if (array)
        require_range("the array's elements", array->size(), channels, channels);
    if (!std::isnan(sample_rate))
        require_positive("sample_rate", sample_rate);
    if (!std::isnan(frequency_hz))
        require_range("frequency", frequency_hz, -1e12, 1e12);
    const std::string stem = sigmf_stem(path);
    if (fs::path(stem).filename().empty())
        refuse("path is ", quote(path), ", but must name a file");
    require_writable(stem + ".sigmf-meta", overwrite);
    require_writable(stem + ".sigmf-data", overwrite);
    return gnuradio::make_block_sptr<recording_sink_impl>(channels, stem, array, sample_rate,
                                                          frequency_hz);
}

} // namespace gr::subspace
