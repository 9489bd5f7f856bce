// SPDX-License-Identifier: GPL-3.0-or-later
#include "aligned_input.h"
#include "common/setting_or_tag.h"
#include "counting/stream_clock.h"
#include "io/transmission_files.h"
#include "queued_block.h"
#include "survey/overview.h"
#include "tag_values.h"

#include <gnuradio/subspace/interruption.h>
#include <gnuradio/subspace/io/report.h>
#include <gnuradio/subspace/survey.h>

namespace gr::subspace {
namespace {

class survey_impl : public survey, public queued_block
{
public:
    survey_impl(const antenna_array& array, const survey_block_settings& settings)
        : gr::block("survey", gr::io_signature::make(array.size(), array.size(), sizeof(sample)),
                    item_signature(0, transmission(array.size()))),
          d_surveyor(array, settings,
                     { [this](const transmission& heard) { pass_on(heard); },
                       [this](const transmission& heard, const waveform_piece& piece) {
                           pass_on(heard, piece);
                       },
                       [this](const band_powers& block) { end_block(block); },
                       [this] {
                           return d_keep_picture || d_reports_progress ||
                                  has_listeners(d_live_port) || has_listeners(d_transmissions_port);
                       } }),
          d_input(*this, array.size(),
                  [this](int /*position*/, const pmt::pmt_t& key, const pmt::pmt_t& value) {
                      if (key == tags::rx_freq)
                          retune(d_frequency.set(pmt::to_double(value)));
                      else
                          apply_tag(key, value);
                  }),
          d_rate(settings.sample_rate), d_frequency(settings.frequency_hz),
          d_clock(settings.sample_rate, shortest_stretch, 16 * shortest_stretch),
          d_keep_picture(settings.keep_picture), d_corrected(array.size(), longest_stretch),
          d_rows(array.size()), d_corrected_rows(array.size())
    {
        if (settings.waveforms && !settings.waveform_prefix.empty())
            d_files.emplace(settings.waveform_prefix, settings.overwrite);
        d_input.enable(settings.calibration, settings.realign, d_mutex);
        d_input.keeper().set_station(array, settings.sample_rate, settings.frequency_hz);
        for (int c = 0; c < array.size(); ++c)
            d_corrected_rows[c] = &d_corrected(c, 0);
        ask_for_deep_inputs();
        for (const pmt::pmt_t& port : { d_transmissions_port, d_live_port, d_waveforms_port })
            message_port_register_out(port);
    }

    void set_frequency(double frequency_hz) override
    {
        const std::lock_guard lock(d_mutex);
        d_input.retune(frequency_hz);
    }

    void report_progress() override { d_reports_progress = true; }

    void set_station(const station& from) override
    {
        const std::lock_guard lock(d_mutex);
        if (d_files)
            d_files->set_station(from);
    }

    void end() override
    {
        const std::lock_guard lock(d_mutex);
        d_ending = true;
    }

    std::vector<emitter_summary> emitters() const override
    {
        const std::lock_guard lock(d_mutex);
        return d_surveyor.emitters();
    }

    std::vector<transmission> take_new() override
    {
        const std::lock_guard lock(d_news_mutex);
        return std::exchange(d_new, {});
    }

    calibration calibration_from_air(const antenna_array& array) const override
    {
        const std::lock_guard lock(d_mutex);
        return d_surveyor.calibration_from_air(array);
    }

    std::vector<double> spurs_hz() const override
    {
        const std::lock_guard lock(d_mutex);
        return d_surveyor.spurs_hz();
    }

    std::uint64_t crowded_blocks() const override
    {
        const std::lock_guard lock(d_mutex);
        return d_surveyor.crowded_blocks();
    }

    std::uint64_t samples() const override { return d_position; }

    survey_picture picture() const override
    {
        const std::lock_guard lock(d_mutex);
        return { d_overview.result(), d_pictured };
    }

private:
    static constexpr int longest_stretch = 16384;
    static constexpr int shortest_stretch = 4096; // between jumps of a clock that is not faulty

    //! This only makes the upstream buffers that much larger.
    void ask_for_deep_inputs() { set_relative_rate(1, aligner::ahead + (1 << 19) / d_rows.size()); }

    void begin_run() override
    {
        // A block with no output is called only once it could make an item, so never for the last
        // samples. The buffers have their size by now.
        if (detail()->noutputs() == 0)
            set_relative_rate(1, 1);
        d_input.start();
        d_ending = false;
    }

    void end_run() override
    {
        ask_for_deep_inputs();
        d_surveyor.finish();
    }

    bool ready(const gr_vector_int& /*available*/) const override
    {
        return !d_ending && d_input.can_advance(0, d_input.look());
    }

    bool inputs_ended() const override { return d_ending || d_input.look().at_end(); }

    void accept(const gr_vector_int& /*available*/, const gr_vector_const_void_star& in) override
    {
        const interruption_scope whole_blocks([] {}); // so that `end_run` finds the tracks in order
        const aligned_input::supply input = d_input.look();
        int position = 0;
        while (d_input.can_advance(position, input))
            position += take_stretch(in, position, input);
        push_queued();
        consume_each(position);
    }

    int take_stretch(const gr_vector_const_void_star& in, int position,
                     const aligned_input::supply& input)
    {
        const int count = d_input.plan(in, position, input, longest_stretch);
        const bool in_place = d_input.changes_nothing();
        d_input.deliver(in_place ? nullptr : d_corrected_rows.data());
        int done = 0;
        if (!in_place)
            push_queued();
        const auto queue_until = [&](int end) {
            for (std::size_t c = 0; c < in.size() && d_queued == 0; ++c)
                d_rows[c] = done + (in_place ? static_cast<const sample*>(in[c]) + aligner::behind +
                                                   position
                                             : d_corrected_rows[c]);
            d_queued += end - std::exchange(done, end);
            if (!in_place)
                push_queued();
        };
        d_input.find_tags(d_tags, 0, position, count);
        sort_tags(d_tags);
        for (const gr::tag_t& tag : d_tags) {
            queue_until(static_cast<int>(tag.offset - d_input.offset()) - position);
            apply_tag(tag.key, tag.value);
        }
        queue_until(count);
        return count;
    }

    //! Stretches that adjoin in the input go in one piece, which the survey need not copy.
    void push_queued()
    {
        const int count = std::exchange(d_queued, 0);
        d_surveyor.push(d_rows.data(), count);
        d_position += count;
    }

    void flush() override
    {
        const interruption_scope whole_blocks([] {});
        d_input.finish();
        d_surveyor.finish();
    }

    void apply_tag(const pmt::pmt_t& key, const pmt::pmt_t& value)
    {
        push_queued();
        if (key == tags::rx_rate && real_number(value).value_or(0) > 0) {
            retune(d_rate.tag(*real_number(value)));
            d_clock.set_rate(d_position, d_rate.value());
        } else if (key == tags::rx_freq) {
            retune(d_frequency.tag(real_number(value).value_or(unknown)));
        } else if (const auto time = key == tags::rx_time ? parse_rx_time(value) : std::nullopt) {
            if (d_clock.is_gap(d_position, static_cast<double>(time->seconds), time->fraction))
                d_surveyor.finish();
            d_clock.set_time(d_position, static_cast<double>(time->seconds), time->fraction);
            d_surveyor.set_time(d_clock.time_at(d_position));
        } else if (key == tags::gap) {
            d_surveyor.finish();
        } else if (key == tags::calibrated || key == tags::calibration_stale ||
                   key == tags::overload) {
            if (key == tags::overload)
                d_overloaded = real_number(value).value_or(0) != 0;
            else
                (key == tags::calibrated ? d_calibrated : d_stale) = pmt::is_true(value);
            d_surveyor.set_receiver_state(d_calibrated, d_stale
                                                            ? distrust::retuned_since_calibration
                                                        : d_overloaded ? distrust::overload
                                                                       : distrust::none);
        }
    }

    void retune(bool changed)
    {
        push_queued();
        if (changed)
            d_surveyor.finish();
        d_surveyor.set_tuning(d_rate.value(), d_frequency.value());
    }

    void pass_on(const transmission& heard)
    {
        constexpr std::size_t most_new = 1000;
        constexpr std::size_t most_pictured = 20000;
        if (heard.id >= d_next_new_id) {
            d_next_new_id = heard.id + 1;
            const std::lock_guard lock(d_news_mutex);
            if (d_new.size() < most_new)
                d_new.push_back(heard);
        }
        if (has_listeners(d_transmissions_port))
            message_port_pub(d_transmissions_port, to_pmt(heard));
        if (heard.state != transmission_state::closed)
            return;
        emit(0, heard);
        if (has_listeners(d_live_port))
            d_closed_lately.push_back(heard);
        if (d_keep_picture && d_pictured.size() < most_pictured)
            d_pictured.push_back(heard);
    }

    void pass_on(const transmission& heard, const waveform_piece& piece)
    {
        if (d_files)
            d_files->add(heard, piece);
        if (!has_listeners(d_waveforms_port))
            return;
        pmt::pmt_t about = to_pmt(heard);
        for (const auto& [key, value] :
             { std::pair("waveform_rate", pmt::from_double(piece.sample_rate)),
               { "waveform_offset_hz", pmt::from_double(piece.offset_hz) },
               { "waveform_first", pmt::from_uint64(piece.first) },
               { "waveform_last", pmt::from_bool(piece.last) } })
            about = pmt::dict_add(about, pmt::intern(key), value);
        message_port_pub(
            d_waveforms_port,
            pmt::cons(about, pmt::init_c32vector(piece.samples.size(), piece.samples)));
    }

    void end_block(const band_powers& block)
    {
        constexpr double live_interval_s = 0.1;
        constexpr int lives_per_update = 5;
        if (d_keep_picture)
            d_overview.add(block);
        if (d_live_columns == 0 || d_live_sum.size() != block.powers.rows()) {
            d_live_sum.setZero(block.powers.rows());
            d_live_start = block.sample_start;
            d_live_columns = 0;
        }
        for (Eigen::Index t = 0; t < block.powers.cols(); ++t, ++d_live_columns)
            d_live_sum += block.powers.col(t);
        const auto length = static_cast<double>(d_live_columns * block.samples_per_column);
        if (length < 0.8 * live_interval_s * d_rate.value() && !block.last)
            return;

        const bool updating =
            ++d_lives % lives_per_update == 0 && has_listeners(d_transmissions_port);
        std::vector<transmission> lately = std::exchange(d_closed_lately, {});
        const auto second = static_cast<std::uint64_t>(d_rate.value());
        const bool progressing = d_reports_progress && block.sample_start >= d_reported + second;
        d_reported = progressing ? block.sample_start : d_reported;
        if (updating || progressing || has_listeners(d_live_port))
            for (transmission& heard : d_surveyor.on_the_air()) {
                if (progressing)
                    emit(0, heard);
                if (updating)
                    message_port_pub(d_transmissions_port, to_pmt(heard));
                lately.push_back(std::move(heard));
            }
        if (has_listeners(d_live_port))
            message_port_pub(d_live_port, live_message(lately, static_cast<std::uint64_t>(length)));
        d_live_columns = 0;
    }

    pmt::pmt_t live_message(const std::vector<transmission>& lately, std::uint64_t length) const
    {
        const Eigen::ArrayXf spectrum_db =
            10 * (d_live_sum / static_cast<float>(std::max<std::uint64_t>(d_live_columns, 1)))
                     .max(1e-3F)
                     .log10();
        const pmt::pmt_t list = pmt::make_vector(lately.size(), pmt::PMT_NIL);
        for (std::size_t k = 0; k < lately.size(); ++k)
            pmt::vector_set(list, k, to_pmt(lately[k]));
        pmt::pmt_t message = pmt::make_dict();
        const auto add = [&](const char* key, const pmt::pmt_t& value) {
            message = pmt::dict_add(message, pmt::intern(key), value);
        };
        add("sample_start", pmt::from_uint64(d_live_start));
        add("sample_count", pmt::from_uint64(length));
        for (const auto& [key, value] : { std::pair("time_s", d_clock.time_at(d_live_start)),
                                          { "frequency_hz", d_frequency.value() },
                                          { "sample_rate", d_rate.value() } })
            if (!std::isnan(value))
                add(key, pmt::from_double(value));
        add("spectrum_db", pmt::init_f32vector(spectrum_db.size(), spectrum_db.data()));
        add("transmissions", list);
        return message;
    }

    const pmt::pmt_t d_transmissions_port = pmt::intern("transmissions");
    const pmt::pmt_t d_live_port = pmt::intern("live");
    const pmt::pmt_t d_waveforms_port = pmt::intern("waveforms");

    surveyor d_surveyor;
    aligned_input d_input;
    setting_or_tag d_rate;
    setting_or_tag d_frequency;
    stream_clock d_clock;
    bool d_ending = false;
    bool d_calibrated = false;
    bool d_stale = false;
    bool d_overloaded = false;
    std::atomic<std::uint64_t> d_position = 0;

    std::optional<waveform_files> d_files;
    bool d_keep_picture;
    tiles::overview d_overview;
    std::vector<transmission> d_pictured;

    std::mutex d_news_mutex; //!< a caller need not wait for a backlog of input
    std::vector<transmission> d_new;
    std::uint64_t d_next_new_id = 0;

    std::vector<transmission> d_closed_lately;
    Eigen::ArrayXf d_live_sum;
    std::uint64_t d_live_start = 0;
    std::uint64_t d_live_columns = 0;
    std::uint64_t d_lives = 0;
    std::atomic<bool> d_reports_progress = false;
    std::uint64_t d_reported = 0;

    sample_matrix d_corrected;
    std::vector<const sample*> d_rows;
    int d_queued = 0; //!< samples from `d_rows` on
    std::vector<sample*> d_corrected_rows;
    std::vector<gr::tag_t> d_tags;
};

} // namespace

survey::sptr survey::make(const antenna_array& array, const survey_block_settings& settings)
{
    settings.check(array.size());
    settings.calibration.check(array.size());
    return gnuradio::make_block_sptr<survey_impl>(settings.calibration.applied_to(array), settings);
}

} // namespace gr::subspace
