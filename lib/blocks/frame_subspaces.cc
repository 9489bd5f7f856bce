// SPDX-License-Identifier: GPL-3.0-or-later
#include "aligned_input.h"
#include "averaged_frames.h"
#include "common/require.h"
#include "counting/frame_stream.h"
#include "queued_block.h"
#include "tag_values.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/buffer_reader.h>
#include <gnuradio/subspace/frame_subspaces.h>
#include <gnuradio/subspace/sensing/projector_average.h>
#include <gnuradio/subspace/tags.h>

#include <algorithm>

namespace gr::subspace {
namespace {

constexpr int endless_windows = std::numeric_limits<int>::max();

//! A tag whose value has another type than tags.h gives is ignored.
void apply_tag(const pmt::pmt_t& key, const pmt::pmt_t& value, frame_stream& stream)
{
    if (key == tags::rx_rate) {
        stream.set_rate(real_number(value).value_or(unknown));
    } else if (key == tags::rx_freq) {
        stream.set_frequency(real_number(value).value_or(unknown));
    } else if (key == tags::rx_time) {
        if (const auto time = parse_rx_time(value))
            stream.set_time(static_cast<double>(time->seconds), time->fraction);
    } else if (key == tags::gap) {
        stream.cut();
    } else if (key == tags::channel_delays && pmt::is_s32vector(value)) {
        stream.set_delays(pmt::s32vector_elements(value));
    } else if (key == tags::calibration_stale) {
        stream.set_calibration_stale(pmt::is_true(value));
    } else if (key == tags::calibrated) {
        stream.set_calibrated(pmt::is_true(value));
    } else if (key == tags::overload) {
        stream.set_overload(pmt::is_integer(value)  ? pmt::to_long(value)
                            : pmt::is_uint64(value) ? pmt::to_uint64(value)
                                                    : 0);
    } else if (key == tags::train) {
        stream.set_training(pmt::is_true(value));
    } else if (key == tags::quiet) {
        stream.cut();
        stream.learn_noise(pmt::is_true(value) ? endless_windows : 0);
    }
}

int quiet_windows_in(const pmt::pmt_t& message)
{
    if (pmt::is_integer(message))
        return static_cast<int>(std::clamp<long>(pmt::to_long(message), 0, endless_windows));
    if (pmt::is_bool(message))
        return pmt::to_bool(message) ? endless_windows : 0;
    return 16;
}

class frame_subspaces_impl : public frame_subspaces, public queued_block
{
public:
    frame_subspaces_impl(int channels, const sensing_settings& settings, bool aligns,
                         bool averages = false, bool statistics_may_wait = false)
        : gr::block("frame_subspaces", gr::io_signature::make(channels, channels, sizeof(sample)),
                    averages
                        ? item_signature(1, mean_projector(channels), frame_statistics(channels))
                        : item_signature(1, frame_subspace(channels), frame_statistics(channels))),
          d_stream(channels, settings,
                   [this](const frame_subspace& subspace, const frame_statistics* statistics) {
                       if (d_averages.empty())
                           emit(0, subspace);
                       else
                           d_averages[subspace.span.band].add(subspace);
                       if (statistics != nullptr)
                           emit(1, *statistics);
                   }),
          d_input(*this, channels,
                  [this](int position, const pmt::pmt_t& key, const pmt::pmt_t& value) {
                      push_in_place(d_base + position);
                      if (key == tags::rx_freq)
                          d_stream.impose_frequency(pmt::to_double(value));
                      else
                          apply_tag(key, value, d_stream);
                  }),
          d_statistics_may_wait(statistics_may_wait), d_rows(channels), d_shifts(channels),
          d_corrected(channels, 1, longest_stretch)
    {
        if (settings.channel.wanted())
            refuse("Frame Subspaces does not tune: put Tune ahead of it, or use Sensing");
        if (aligns)
            d_input.enable(settings.calibration, settings.realign, d_mutex);
        d_input.keeper().set_station(settings.array, settings.sample_rate, settings.frequency_hz);
        for (int band = 0; averages && band < settings.bands; ++band)
            d_averages.emplace_back(channels, settings,
                                    [this](const mean_projector& mean) { emit(0, mean); });
        size_buffers(channels, settings);
        message_port_register_in(tags::quiet);
        set_msg_handler(tags::quiet, [this](const pmt::pmt_t& message) {
            learn_noise(quiet_windows_in(message));
        });
    }

    void pool_statistics() override { d_pooled = true; }

    void learn_noise(int windows) override
    {
        require_range("windows", windows, 0, endless_windows);
        const std::lock_guard lock(d_mutex);
        d_stream.learn_noise(windows);
    }

    void set_tolerance_db(double tolerance_db) override
    {
        const std::lock_guard lock(d_mutex);
        d_stream.set_tolerance_db(tolerance_db);
    }

    void set_false_alarm(double false_alarm) override
    {
        const std::lock_guard lock(d_mutex);
        d_stream.set_false_alarm(false_alarm);
    }

    void set_frequency(double frequency_hz) override
    {
        const std::lock_guard lock(d_mutex);
        d_input.retune(frequency_hz);
    }

private:
    static constexpr int longest_stretch = 8192;

    // Each call wakes every block downstream, so small windows go many to a call. The relative rate
    // makes the scheduler size the input buffers for that.
    void size_buffers(std::size_t channels, const sensing_settings& settings)
    {
        const bool one_a_window = !d_averages.empty() && settings.average == averaging::block;
        const auto items_a_window =
            static_cast<std::size_t>(one_a_window ? 1 : settings.frames) * settings.bands;
        constexpr std::size_t samples_a_call = 1 << 19; // over all channels, as is the next
        constexpr std::size_t most_buffered = 1 << 23;
        constexpr std::size_t item_bytes_a_call = 1 << 20;
        const std::size_t window = d_stream.window_span();
        const std::size_t size = output_signature()->sizeof_stream_item(0);
        const std::size_t windows =
            std::max<std::size_t>(std::min(samples_a_call / channels / window,
                                           item_bytes_a_call / (items_a_window * size)),
                                  1);
        d_call_span = windows * window;
        const bool waits = d_call_span * channels <= most_buffered && settings.bands == 1;
        set_relative_rate(1, aligner::ahead + (waits ? d_call_span : samples_a_call / channels));
        d_calls_a_delivery = windows > 1 ? 4 : 1;
        deepen_outputs(*this, 2, (windows > 1 ? 16 : 2) * windows * items_a_window,
                       8 * item_bytes_a_call);
    }

    void begin_run() override
    {
        d_input.start();
        d_waiting = 0;
        d_stream.restart_at(d_input.offset());
    }

    bool ready(const gr_vector_int& /*available*/) const override
    {
        const aligned_input::supply input = d_input.look();
        return d_input.can_advance(d_waiting, input) || (input.at_end() && d_waiting > 0);
    }

    bool inputs_ended() const override { return d_input.look().at_end(); }

    void accept(const gr_vector_int& /*available*/, const gr_vector_const_void_star& in) override
    {
        if (connected(1))
            d_stream.want_statistics(d_pooled);
        hold_back_output(connected(1) && !d_statistics_may_wait ? 0 : d_calls_a_delivery - 1);
        d_base = d_input.offset();
        point_at(in);

        const aligned_input::supply input = d_input.look();
        // A window that needs no filter or gain waits in the input buffers, to be analysed there.
        // That follows its check for slips at once, while the samples are still in the cache.
        int position = d_waiting;
        while (position < static_cast<double>(d_call_span) &&
               d_input.can_advance(position, input)) {
            position += take_stretch(in, position, input);
            push_in_place(d_stream.last_boundary(d_base + position));
        }
        const std::uint64_t end = d_base + position;
        const auto room =
            static_cast<std::size_t>(detail()->input(0)->max_possible_items_available());
        if (2 * (d_stream.window_span() + aligner::ahead) > room ||
            (input.at_end() && position == input.length))
            push_in_place(end);
        d_waiting = static_cast<int>(end - d_stream.position());
        consume_each(position - d_waiting);
    }

    void point_at(const gr_vector_const_void_star& in)
    {
        for (std::size_t c = 0; c < in.size(); ++c)
            d_rows[c] = static_cast<const sample*>(in[c]) + aligner::behind + d_shifts[c];
    }

    int take_stretch(const gr_vector_const_void_star& in, int position,
                     const aligned_input::supply& input)
    {
        const std::uint64_t start = d_base + position;
        const int count =
            d_input.plan(in, position, input,
                         static_cast<int>(std::min<std::size_t>(longest_stretch, d_call_span)));
        if (d_input.shifts() != d_shifts) {
            push_in_place(start);
            d_shifts = d_input.shifts();
            point_at(in);
        }
        sample* const* const corrected = d_input.only_shifts() ? nullptr : d_corrected.rows(0);
        d_input.deliver(corrected);
        const auto push_until = [&](std::uint64_t end) {
            push_in_place(corrected != nullptr ? start : end);
            if (corrected != nullptr)
                d_stream.push(corrected, d_stream.position() - start, end - d_stream.position());
        };

        d_input.find_tags(d_tags, 0, position, count);
        sort_tags(d_tags);
        for (const gr::tag_t& tag : d_tags) {
            push_until(tag.offset);
            apply_tag(tag.key, tag.value, d_stream);
        }
        if (corrected != nullptr)
            push_until(start + count);
        return count;
    }

    void push_in_place(std::uint64_t end)
    {
        if (end > d_stream.position())
            d_stream.push(d_rows.data(), d_stream.position() - d_base, end - d_stream.position());
    }

    void flush() override
    {
        d_input.finish();
        d_stream.cut();
        for (projector_average& average : d_averages)
            average.finish();
    }

    frame_stream d_stream;
    aligned_input d_input;
    std::vector<projector_average> d_averages; //!< one a band, if they are built in

    bool d_pooled = false;
    bool d_statistics_may_wait;
    std::size_t d_call_span = 0;
    int d_calls_a_delivery = 1;
    std::uint64_t d_base = 0; //!< the offset of the first sample in `d_rows`
    std::vector<const sample*> d_rows;
    std::vector<int> d_shifts; //!< by which those are moved, to undo slips

    int d_waiting = 0; //!< aligned samples that the stream has yet to see
    window_store d_corrected;
    std::vector<gr::tag_t> d_tags;
};

} // namespace

frame_subspaces::sptr make_averaged_frames(int channels, const sensing_settings& settings,
                                           bool aligns, bool statistics_may_wait)
{
    return gnuradio::make_block_sptr<frame_subspaces_impl>(channels, settings.resolved(channels),
                                                           aligns, true, statistics_may_wait);
}

frame_subspaces::sptr frame_subspaces::make(int channels, const sensing_settings& settings)
{
    return gnuradio::make_block_sptr<frame_subspaces_impl>(channels, settings.resolved(channels),
                                                           false);
}

frame_subspaces::sptr frame_subspaces::make_with_align(int channels,
                                                       const sensing_settings& settings)
{
    return gnuradio::make_block_sptr<frame_subspaces_impl>(channels, settings.resolved(channels),
                                                           true);
}

} // namespace gr::subspace
