// SPDX-License-Identifier: GPL-3.0-or-later
#include "bands/tuner.h"
#include "common/require.h"
#include "in_step_block.h"
#include "tag_values.h"

#include <gnuradio/subspace/tune.h>

namespace gr::subspace {
namespace {

class tune_impl : public tune, public in_step_block
{
public:
    tune_impl(int channels, const tuning& channel, double sample_rate, double frequency_hz,
              bool remove_dc, double assumed_frequency_hz)
        : gr::block("tune", gr::io_signature::make(channels, channels, sizeof(sample)),
                    gr::io_signature::make(channels, channels, sizeof(sample))),
          d_channels(channels), d_first(channel), d_bandwidth_hz(channel.bandwidth_hz),
          d_remove_dc(remove_dc), d_rate(sample_rate), d_centre(frequency_hz),
          d_assumed_hz(assumed_frequency_hz), d_wanted_hz(channel.tune_hz)
    {
        deepen_outputs(*this, channels, 1 << 16);
        const pmt::pmt_t port = pmt::intern("tune");
        message_port_register_in(port);
        set_msg_handler(port, [this](const pmt::pmt_t& message) { obey(message); });
    }

    void set_tune(double tune_hz) override
    {
        const std::lock_guard lock(d_mutex);
        move_to(tune_hz, false);
    }

    void set_bandwidth(double bandwidth_hz) override
    {
        require_positive("bandwidth", bandwidth_hz);
        const std::lock_guard lock(d_mutex);
        d_changed |= std::exchange(d_bandwidth_hz, bandwidth_hz) != bandwidth_hz;
    }

    void set_frequency(double frequency_hz) override
    {
        const std::lock_guard lock(d_mutex);
        d_centre.set(frequency_hz);
        d_changed = true;
    }

private:
    double centre_hz() const
    {
        return std::isnan(d_centre.value()) ? d_assumed_hz : d_centre.value();
    }

    double offset_of(double wanted_hz, bool is_offset) const
    {
        return tuning{ wanted_hz }.offset_hz(d_rate.value(), is_offset ? unknown : centre_hz());
    }

    void move_to(double wanted_hz, bool is_offset)
    {
        require_range("tune", wanted_hz, -1e15, 1e15);
        if (d_tuner)
            offset_of(wanted_hz, is_offset); // throws if it is outside the band
        d_changed |= std::exchange(d_wanted_hz, wanted_hz) != wanted_hz;
        d_changed |= std::exchange(d_is_offset, is_offset) != is_offset;
    }

    void obey(const pmt::pmt_t& message)
    {
        try {
            const auto frequency =
                pmt::is_number(message) ? real_number(message) : number_named(message, "freq");
            const auto offset = number_named(message, "offset");
            if (frequency || offset) {
                const std::lock_guard lock(d_mutex);
                move_to(frequency ? *frequency : *offset, !frequency);
            }
            if (const auto bandwidth = number_named(message, "bandwidth"))
                set_bandwidth(*bandwidth);
        } catch (const std::invalid_argument& error) {
            d_logger->warn("{}", error.what());
        }
    }

    void begin_run() override
    {
        d_tuner.reset();
        d_input_origin = d_output_origin = 0;
    }

    void take(const sample* const* in, int count, const std::vector<gr::tag_t>& tags) override
    {
        const std::uint64_t base = nitems_read(0);
        auto tag = tags.begin();
        for (std::uint64_t at = base, next = 0; at < base + count; at = next) {
            const auto later = std::find_if(
                tag, tags.end(), [&](const gr::tag_t& each) { return each.offset > at; });
            std::for_each(tag, later, [&](const gr::tag_t& each) { observe(each); });
            settle(at);
            std::for_each(tag, later, [&](const gr::tag_t& each) { pass_on(each); });
            tag = later;
            next = tag == tags.end() ? base + count : tag->offset;
            d_tuner->push(d_out_of_band ? nullptr : in, at - base, next - at, d_emit);
        }
    }

    void flush() override
    {
        if (d_tuner)
            d_tuner->finish(d_emit);
    }

    void observe(const gr::tag_t& tag)
    {
        if (tag.key == tags::rx_rate && real_number(tag.value) > 0) {
            d_rate.tag(*real_number(tag.value));
        } else if ((tag.key == tags::gap || tag.key == tags::channel_delays) && d_tuner) {
            d_tuner->cut();
        } else if (tag.key == tags::rx_freq) {
            const double before = d_centre.value();
            d_changed |=
                d_centre.tag(real_number(tag.value).value_or(unknown)) || std::isnan(before);
        }
    }

    //! Brings the tuner into line with the settings and tags, before input sample `at`.
    void settle(std::uint64_t at)
    {
        const double rate = d_rate.value();
        const bool first = !d_tuner;
        if (first || rate != d_tuner_rate) {
            flush();
            d_output_origin += first ? 0 : d_tuner->produced();
            d_input_origin = at;
            d_tuner_rate = rate;
            const int decimation = d_first.decimation(rate);
            d_tuner.emplace(d_channels, decimation, 0, d_first.bandwidth_hz / rate, d_remove_dc);
            tag_outputs(d_output_origin, tags::rx_rate, pmt::from_double(rate / decimation));
            d_changed = true;
        }
        if (!std::exchange(d_changed, false))
            return;
        try {
            d_out_of_band = false;
            announce(offset_of(d_wanted_hz, d_is_offset));
        } catch (const std::invalid_argument& error) {
            if (first)
                throw;
            d_out_of_band = true; // the radio has moved away, and may come back
            d_logger->warn("{}, so the channel is silent", error.what());
        }
    }

    void announce(double offset_hz)
    {
        d_tuner->retune(offset_hz / d_tuner_rate, d_bandwidth_hz / d_tuner_rate);
        const std::uint64_t place = d_output_origin + d_tuner->produced();
        tag_outputs(place, tags::tuned_offset, pmt::from_double(offset_hz));
        if (!std::isnan(centre_hz()))
            tag_outputs(place, tags::rx_freq, pmt::from_double(centre_hz() + offset_hz));
    }

    //! To the next output sample, whose time is later by the input samples in between.
    void pass_on(const gr::tag_t& tag)
    {
        if (tag.key == tags::rx_rate || tag.key == tags::rx_freq || tag.key == tags::tuned_offset)
            return;
        const std::uint64_t step = d_tuner->decimation(), into = tag.offset - d_input_origin;
        const std::uint64_t place = (into + step - 1) / step;
        const auto time = tag.key == tags::rx_time ? parse_rx_time(tag.value) : std::nullopt;
        const double later_s = static_cast<double>(place * step - into) / d_tuner_rate;
        tag_outputs(d_output_origin + place, tag.key,
                    time ? rx_time_value(time->after(later_s)) : tag.value);
    }

    void tag_outputs(std::uint64_t place, const pmt::pmt_t& key, const pmt::pmt_t& value)
    {
        for (int port = 0; port < d_channels; ++port)
            add_item_tag(port, place, key, value);
    }

    const int d_channels;
    const tuning d_first; //!< fixes the output rate
    double d_bandwidth_hz;
    const bool d_remove_dc;
    setting_or_tag d_rate;
    setting_or_tag d_centre;
    const double d_assumed_hz;
    double d_wanted_hz;
    bool d_is_offset = false;
    bool d_changed = true;
    bool d_out_of_band = false;

    std::optional<tuner> d_tuner;
    double d_tuner_rate = unknown;
    std::uint64_t d_input_origin = 0; //!< where the tuner began, in the input and in the output
    std::uint64_t d_output_origin = 0;
    const tuner::handler d_emit = [this](const sample_view& part) {
        for (int port = 0; port < d_channels; ++port)
            std::copy_n(part.row(port).data(), part.cols(),
                        static_cast<sample*>(append(port, part.cols())));
    };
};

} // namespace

tune::sptr tune::make(int channels, const tuning& channel, double sample_rate, double frequency_hz,
                      bool remove_dc, double assumed_frequency_hz)
{
    if (!std::isnan(sample_rate)) {
        channel.decimation(require_positive("sample_rate", sample_rate));
        if (!std::isnan(frequency_hz))
            channel.offset_hz(sample_rate, frequency_hz);
    }
    return gnuradio::make_block_sptr<tune_impl>(
        require_range("channels", channels, 1, max_channels), channel.resolved(), sample_rate,
        frequency_hz, remove_dc, assumed_frequency_hz);
}

} // namespace gr::subspace
