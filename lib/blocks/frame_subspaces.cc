// SPDX-License-Identifier: GPL-3.0-or-later
#include "common/require.h"
#include "queued_block.h"
#include "sensing/frame_stream.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/buffer_reader.h>
#include <gnuradio/subspace/frame_subspaces.h>
#include <gnuradio/subspace/tags.h>

#include <algorithm>

namespace gr::subspace {
namespace {

constexpr int endless_windows = std::numeric_limits<int>::max();

double number_in(const pmt::pmt_t& value)
{
    if (pmt::is_uint64(value))
        return static_cast<double>(pmt::to_uint64(value));
    return pmt::is_real(value) || pmt::is_integer(value) ? pmt::to_double(value) : unknown;
}

//! A tag whose value has another type than tags.h gives is ignored.
void apply_tag(const gr::tag_t& tag, frame_stream& stream)
{
    const auto is = [&](const pmt::pmt_t& key) { return pmt::eq(tag.key, key); };
    if (is(tags::rx_rate)) {
        stream.set_rate(number_in(tag.value));
    } else if (is(tags::rx_freq)) {
        stream.set_frequency(number_in(tag.value));
    } else if (is(tags::rx_time) && pmt::is_tuple(tag.value) && pmt::length(tag.value) == 2) {
        stream.set_time(number_in(pmt::tuple_ref(tag.value, 0)),
                        number_in(pmt::tuple_ref(tag.value, 1)));
    } else if (is(tags::gap)) {
        stream.cut();
    } else if (is(tags::channel_delays) && pmt::is_s32vector(tag.value)) {
        stream.set_delays(pmt::s32vector_elements(tag.value));
    } else if (is(tags::calibration_stale)) {
        stream.set_calibration_stale(pmt::is_true(tag.value));
    } else if (is(tags::train)) {
        stream.set_training(pmt::is_true(tag.value));
    } else if (is(tags::quiet)) {
        stream.cut();
        stream.learn_noise(pmt::is_true(tag.value) ? endless_windows : 0);
    }
}

class frame_subspaces_impl : public frame_subspaces, public queued_block
{
public:
    frame_subspaces_impl(int channels, const sensing_settings& settings)
        : gr::block("frame_subspaces", gr::io_signature::make(channels, channels, sizeof(sample)),
                    item_signature(1, frame_subspace(channels), frame_statistics(channels))),
          d_stream(channels, settings,
                   [this](const frame_subspace& subspace, const frame_statistics* statistics) {
                       emit(0, subspace);
                       if (statistics != nullptr)
                           emit(1, *statistics);
                   })
    {
        // Each call wakes every block downstream, so small windows go many to a call. The relative
        // rate makes the scheduler size the input buffers for that.
        const std::size_t window = d_stream.window_span();
        const std::size_t items = static_cast<std::size_t>(settings.frames) * settings.bands;
        const std::size_t size = output_signature()->sizeof_stream_item(0);
        const std::size_t windows = std::max<std::size_t>(
            std::min(samples_a_call / channels / window, item_bytes_a_call / (items * size)), 1);
        d_call_span = windows * window;
        set_relative_rate(1, std::min(d_call_span, longest_buffered_span / channels));
        // Port by port: the call for all ports logs a line to standard output.
        for (const int output : { 0, 1 })
            set_min_output_buffer(
                output, static_cast<long>(
                            2 * std::min(windows * items,
                                         std::max<std::size_t>(4 * item_bytes_a_call / size, 1))));

        const pmt::pmt_t port = pmt::intern("quiet");
        message_port_register_in(port);
        set_msg_handler(port, [this](const pmt::pmt_t& message) {
            if (pmt::is_integer(message))
                learn_noise(
                    static_cast<int>(std::clamp<long>(pmt::to_long(message), 0, endless_windows)));
            else
                learn_noise(!pmt::is_bool(message)  ? 16
                            : pmt::to_bool(message) ? endless_windows
                                                    : 0);
        });
    }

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

private:
    static constexpr std::size_t samples_a_call = 1 << 19; // over all channels
    static constexpr std::size_t longest_buffered_span = 1 << 22;
    static constexpr std::size_t item_bytes_a_call = 1 << 20;

    //! Whether a window can wait in the input buffers, to be analysed there without a copy.
    bool waits_for_windows() const
    {
        const auto room =
            static_cast<std::size_t>(detail()->input(0)->max_possible_items_available());
        return !d_stream.holds_samples() && d_stream.window_span() <= (room + 1) / 2;
    }

    bool ready(const gr_vector_int& available) const override
    {
        const std::size_t common = *std::min_element(available.begin(), available.end());
        return common >= d_stream.window_span() ||
               (common > 0 && (!waits_for_windows() || inputs_ended()));
    }

    bool inputs_ended() const override { return shortest_input_ended(); }

    void accept(const gr_vector_int& available, const gr_vector_const_void_star& in) override
    {
        if (connected(1))
            d_stream.want_statistics();
        const std::uint64_t start = nitems_read(0);
        if (start != d_stream.position())
            d_stream.restart_at(start);

        std::size_t count = std::min<std::size_t>(
            *std::min_element(available.begin(), available.end()), d_call_span);
        const std::size_t to_boundary = d_stream.samples_to_boundary();
        if (count >= to_boundary)
            count -= (count - to_boundary) % d_stream.window_span();

        const auto* channels = reinterpret_cast<const sample* const*>(in.data());
        const auto push_until = [&](std::uint64_t end) {
            d_stream.push(channels, d_stream.position() - start, end - d_stream.position());
        };
        get_tags_in_window(d_tags, 0, 0, count);
        // A time stamp is judged at the rate that comes with it.
        std::stable_sort(d_tags.begin(), d_tags.end(), [](const gr::tag_t& a, const gr::tag_t& b) {
            return std::pair(a.offset, pmt::eq(a.key, tags::rx_time)) <
                   std::pair(b.offset, pmt::eq(b.key, tags::rx_time));
        });
        for (const gr::tag_t& tag : d_tags) {
            push_until(tag.offset);
            apply_tag(tag, d_stream);
        }
        push_until(start + count);
        consume_each(static_cast<int>(count));
    }

    void flush() override { d_stream.cut(); }

    frame_stream d_stream;
    std::size_t d_call_span = 0;
    std::vector<gr::tag_t> d_tags;
};

} // namespace

frame_subspaces::sptr frame_subspaces::make(int channels, const sensing_settings& settings)
{
    return gnuradio::make_block_sptr<frame_subspaces_impl>(channels, settings.resolved(channels));
}

} // namespace gr::subspace
