// SPDX-License-Identifier: GPL-3.0-or-later
#include "aligned_input.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/buffer.h>
#include <gnuradio/buffer_reader.h>
#include <gnuradio/logger.h>
#include <gnuradio/subspace/tags.h>

#include <algorithm>
#include <climits>
#include <utility>

namespace gr::subspace {

aligned_input::aligned_input(gr::block& owner, int channels, announcer announce)
    : d_owner(owner), d_announce(std::move(announce)), d_aligner(channels, false),
      d_keeper(channels), d_in(channels), d_announced_slips(channels)
{
    owner.set_history(aligner::behind + 1);
}

void aligned_input::enable(const calibration& known, bool realign, std::mutex& mutex)
{
    d_enabled = true;
    d_aligner = aligner(static_cast<int>(d_in.size()), realign);
    d_keeper.load(known);
    d_owner.message_port_register_in(tags::calibrate);
    d_owner.message_port_register_out(d_report_port);
    d_owner.set_msg_handler(tags::calibrate, [this, &mutex](const pmt::pmt_t& request) {
        const std::lock_guard lock(mutex);
        d_keeper.observe(tags::calibrate, request);
    });
}

void aligned_input::apply_calibration()
{
    if (!d_keeper.take_change())
        return;
    d_aligner.set_crossing(d_keeper.crossing_samples());
    d_aligner.set_responses(d_keeper.responses());
}

void aligned_input::start()
{
    d_aligner.restart();
    d_announce_stale = d_announced_stale;

    // After an unlock GNU Radio puts no zeros in the history, so the first samples fill it.
    const auto reader = d_owner.detail()->input(0);
    const gr::thread::scoped_lock lock(*reader->mutex());
    const std::uint64_t unread = reader->buffer()->nitems_written() - reader->nitems_read();
    d_skipped =
        unread == static_cast<std::uint64_t>(reader->items_available()) ? aligner::behind : 0;
    d_announced_calibrated = false;
}

void aligned_input::find_tags(std::vector<tag_t>& found, int port, int position, int count) const
{
    const std::uint64_t start = offset() + position;
    d_owner.detail()->get_tags_in_range(found, port, start == d_skipped ? 0 : start, start + count,
                                        d_owner.unique_id());
    for (tag_t& tag : found)
        tag.offset = std::max(tag.offset, start);
}

aligned_input::supply aligned_input::look() const
{
    supply input{ INT_MAX, INT_MAX };
    const auto detail = d_owner.detail();
    for (unsigned c = 0; c < d_in.size(); ++c) {
        const auto reader = detail->input(c);
        const gr::thread::scoped_lock lock(*reader->mutex());
        const int length = reader->items_available() - aligner::behind;
        input.length = std::min(input.length, length);
        if (reader->done())
            input.final_length = std::min(input.final_length, length);
    }
    return input;
}

bool aligned_input::can_advance(int position, const supply& input) const
{
    return position < input.length && (input.at_end() || input.length - position >= needed());
}

int aligned_input::plan(const gr_vector_const_void_star& in, int position, const supply& input,
                        int room)
{
    for (std::size_t c = 0; c < in.size(); ++c)
        d_in[c] = static_cast<const sample*>(in[c]) + aligner::behind + position;
    d_length = input.length - position;
    if (d_enabled)
        room = observe_tags(position, std::min(room, d_length));
    apply_calibration();
    if (!can_advance(position, input))
        return d_count = 0; // the new delays need more input
    d_aligner.prepare(d_in.data(), d_length);
    d_count = std::min(room, d_aligner.possible_output(d_length, input.at_end()));
    announce_changes(position);
    if (d_keeper.samples_wanted() > 0)
        d_count = std::min(d_count, d_keeper.samples_wanted());
    return d_count;
}

void aligned_input::deliver(sample* const* out)
{
    if (out != nullptr)
        d_aligner.correct(d_in.data(), d_length, d_count, out);
    else
        d_aligner.skip(d_count);
    const int wanted = d_keeper.samples_wanted();
    if (wanted > 0)
        d_keeper.capture(d_in.data(), d_count);
    if (wanted > 0 && wanted == d_count)
        finish_calibration();
}

void aligned_input::finish()
{
    if (d_keeper.samples_wanted() > 0)
        finish_calibration();
}

//! Acts on the tags at `position`, and returns how far it is to the next that matters.
int aligned_input::observe_tags(int position, int count)
{
    const std::uint64_t start = offset() + position;
    count = std::min(count, d_tag_reach);
    find_tags(d_tags, 0, position, count);
    for (const tag_t& tag : d_tags) {
        if (tag.offset == start)
            d_keeper.observe(tag.key, tag.value);
        else if (tag.key == tags::calibrate || tag.key == tags::rx_freq || tag.key == tags::rx_rate)
            count = std::min(count, static_cast<int>(tag.offset - start));
    }
    // Each stretch fetches the tags that lie beyond its end again, so where they crowd it looks
    // less far.
    d_tag_reach = d_tags.size() > 8 ? std::max(count, 1) : std::min(2 * d_tag_reach, 1 << 24);
    return count;
}

void aligned_input::announce_changes(int position)
{
    if (const auto frequency_hz = std::exchange(d_retune, std::nullopt)) {
        d_keeper.retune(*frequency_hz, offset() + position > d_skipped);
        d_announce(position, tags::rx_freq, pmt::from_double(*frequency_hz));
    }
    if (slips() != d_announced_slips) {
        d_announced_slips = slips();
        d_announce(position, tags::channel_delays, pmt::init_s32vector(slips().size(), slips()));
    }
    if (std::exchange(d_announce_stale, false) || d_keeper.stale() != d_announced_stale) {
        d_announced_stale = d_keeper.stale();
        d_announce(position, tags::calibration_stale, pmt::from_bool(d_announced_stale));
    }
    if (d_keeper.current() && !std::exchange(d_announced_calibrated, true))
        d_announce(position, tags::calibrated, pmt::PMT_T);
}

void aligned_input::finish_calibration()
{
    const pmt::pmt_t report = d_keeper.finish();
    const pmt::pmt_t error = pmt::dict_ref(report, pmt::intern("error"), pmt::PMT_NIL);
    if (!pmt::is_null(error))
        gr::logger(d_owner.name()).warn("calibration: {}", pmt::symbol_to_string(error));
    d_owner.message_port_pub(d_report_port, report);
}

} // namespace gr::subspace
