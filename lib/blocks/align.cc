// SPDX-License-Identifier: GPL-3.0-or-later
#include "array/aligner.h"
#include "calibration_keeper.h"
#include "common/require.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/buffer.h>
#include <gnuradio/buffer_reader.h>
#include <gnuradio/io_signature.h>
#include <gnuradio/subspace/align.h>
#include <gnuradio/subspace/tags.h>

#include <algorithm>
#include <climits>
#include <utility>

namespace gr::subspace {

namespace {

//! Works in the upstream buffers, so that a sample is copied once: history keeps what lies behind
//! the next output sample, and what lies ahead is left unconsumed.
class align_impl final : public align
{
public:
    align_impl(int channels, const std::string& calibration_file, bool realign)
        : gr::block("align", io_signature::make(channels, channels, sizeof(sample)),
                    io_signature::make(channels, channels, sizeof(sample))),
          d_aligner(channels, realign), d_keeper(channels), d_in(channels), d_out(channels),
          d_supply(channels), d_announced_slips(channels)
    {
        set_calibration_file(calibration_file);
        set_history(aligner::behind + 1);
        set_relative_rate(1, aligner::ahead); // only makes the upstream buffers that much larger
        for (int port = 0; port < channels; ++port)
            set_min_output_buffer(port, 4L * slip_finder::interval);
        set_tag_propagation_policy(TPP_DONT);
        message_port_register_in(tags::calibrate);
        message_port_register_out(d_report_port);
        set_msg_handler(tags::calibrate, [this](const pmt::pmt_t& request) { ask(request); });
    }

    void calibrate() override { ask(pmt::PMT_T); }

    void set_pilot(const antenna_array& array, double azimuth_deg, double elevation_deg) override
    {
        const std::lock_guard lock(d_mutex);
        d_keeper.set_pilot(array, azimuth_deg, elevation_deg);
    }

    void set_calibration_samples(int samples) override
    {
        const std::lock_guard lock(d_mutex);
        d_keeper.set_capture_length(samples);
    }

    void set_output_file(const std::string& path, bool overwrite) override
    {
        const std::lock_guard lock(d_mutex);
        d_keeper.set_output_file(path, overwrite);
    }

    void set_calibration_file(const std::string& path) override
    {
        const std::lock_guard lock(d_mutex);
        d_keeper.load(path);
        d_aligner.set_responses(d_keeper.current().value_or(calibration()).channels);
    }

    std::optional<calibration> current_calibration() const override
    {
        const std::lock_guard lock(d_mutex);
        return d_keeper.current();
    }

    std::vector<int> delays() const override
    {
        const std::lock_guard lock(d_mutex);
        return d_aligner.slips();
    }

    bool start() override
    {
        const std::lock_guard lock(d_mutex);
        if (detail() && nitems_written(0) == 0) // a new run, not an unlock
            d_aligner.restart();
        d_announce_stale = d_announced_stale;
        return true;
    }

    void forecast(int /*noutput_items*/, gr_vector_int& required) override
    {
        const std::lock_guard lock(d_mutex);
        // Asking an input that has ended for more than it has would end the block.
        std::fill(required.begin(), required.end(),
                  aligner::behind + std::min(d_aligner.input_needed(), look_at_inputs()));
    }

    int general_work(int noutput_items, gr_vector_int& /*available*/, gr_vector_const_void_star& in,
                     gr_vector_void_star& out) override
    {
        const std::lock_guard lock(d_mutex);
        const int final_length = look_at_inputs();
        const int length = *std::min_element(d_supply.begin(), d_supply.end());
        const bool at_end = length == final_length;
        if (at_end && length <= 0) {
            if (d_keeper.samples_wanted() > 0)
                finish_calibration();
            return WORK_DONE;
        }

        int done = 0;
        while (done < std::min(noutput_items, length) &&
               (at_end || length - done >= d_aligner.input_needed())) {
            for (std::size_t c = 0; c < in.size(); ++c) {
                d_in[c] = static_cast<const sample*>(in[c]) + aligner::behind + done;
                d_out[c] = static_cast<sample*>(out[c]) + done;
            }
            done += advance(done, length - done, at_end, noutput_items - done);
        }
        pass_tags(done);
        consume_each(done);
        return done;
    }

private:
    void ask(const pmt::pmt_t& request)
    {
        const std::lock_guard lock(d_mutex);
        d_keeper.observe(tags::calibrate, request);
    }

    //! Fills `d_supply`, and returns the length that is left if an input has ended.
    int look_at_inputs()
    {
        int final_length = INT_MAX;
        for (std::size_t c = 0; c < d_supply.size(); ++c) {
            const auto reader = detail()->input(c);
            const gr::thread::scoped_lock lock(*reader->mutex());
            d_supply[c] = reader->items_available() - aligner::behind;
            if (reader->done())
                final_length = std::min(final_length, d_supply[c]);
        }
        return final_length;
    }

    //! Gives output up to the next thing that can change the correction.
    int advance(int position, int length, bool at_end, int room)
    {
        d_aligner.prepare(d_in.data(), length);
        int count = std::min(room, d_aligner.possible_output(length, at_end));
        count = observe_tags(position, count);
        announce(nitems_written(0) + position);

        const int wanted = d_keeper.samples_wanted();
        if (wanted > 0)
            count = std::min(count, wanted);
        d_aligner.correct(d_in.data(), length, count, d_out.data());
        if (wanted > 0)
            d_keeper.capture(d_in.data(), count);
        if (wanted == count)
            finish_calibration();
        return count;
    }

    //! Acts on the tags at `position`, and returns how far it is to the next that matters.
    int observe_tags(int position, int count)
    {
        const std::uint64_t start = nitems_read(0) + position;
        get_tags_in_range(d_tags, 0, start, start + count);
        for (const tag_t& tag : d_tags) {
            if (tag.offset == start)
                d_keeper.observe(tag.key, tag.value);
            else if (tag.key == tags::calibrate || tag.key == tags::rx_freq ||
                     tag.key == tags::rx_rate)
                count = std::min(count, static_cast<int>(tag.offset - start));
        }
        return count;
    }

    void announce(std::uint64_t offset)
    {
        const std::vector<int>& slips = d_aligner.slips();
        if (slips != d_announced_slips) {
            d_announced_slips = slips;
            add_item_tag(0, offset, tags::channel_delays, pmt::init_s32vector(slips.size(), slips));
        }
        if (std::exchange(d_announce_stale, false) || d_keeper.stale() != d_announced_stale) {
            d_announced_stale = d_keeper.stale();
            add_item_tag(0, offset, tags::calibration_stale, pmt::from_bool(d_announced_stale));
        }
    }

    void pass_tags(int count)
    {
        for (unsigned c = 0; c < d_in.size(); ++c) {
            get_tags_in_window(d_tags, c, 0, count);
            for (tag_t& tag : d_tags) {
                tag.offset += nitems_written(c) - nitems_read(c);
                add_item_tag(c, tag);
            }
        }
    }

    void finish_calibration()
    {
        bool measured = false;
        const pmt::pmt_t report = d_keeper.finish(measured);
        if (measured)
            d_aligner.set_responses(d_keeper.current()->channels);
        const pmt::pmt_t error = pmt::dict_ref(report, pmt::intern("error"), pmt::PMT_NIL);
        if (!pmt::is_null(error))
            d_logger->warn("calibration: {}", pmt::symbol_to_string(error));
        message_port_pub(d_report_port, report);
    }

    const pmt::pmt_t d_report_port = pmt::intern("calibration");
    mutable std::mutex d_mutex;
    aligner d_aligner;
    calibration_keeper d_keeper;
    std::vector<const sample*> d_in;
    std::vector<sample*> d_out;
    std::vector<int> d_supply; //!< samples on each input from the next output sample on
    std::vector<tag_t> d_tags;
    std::vector<int> d_announced_slips;
    bool d_announced_stale = false;
    bool d_announce_stale = false;
};

} // namespace

align::sptr align::make(int channels, const std::string& calibration_file, bool realign)
{
    return gnuradio::make_block_sptr<align_impl>(
        require_range("channels", channels, 2, max_channels), calibration_file, realign);
}

} // namespace gr::subspace
