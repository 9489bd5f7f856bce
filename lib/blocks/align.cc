// SPDX-License-Identifier: GPL-3.0-or-later
#include "aligned_input.h"
#include "deep_buffers.h"

#include <gnuradio/io_signature.h>
#include <gnuradio/subspace/align.h>
#include <gnuradio/subspace/sensing/settings.h>

#include <algorithm>

namespace gr::subspace {

namespace {

class align_impl final : public align
{
public:
    align_impl(int channels, const calibration& known, bool realign)
        : gr::block("align", io_signature::make(channels, channels, sizeof(sample)),
                    io_signature::make(channels, channels, sizeof(sample))),
          d_input(*this, channels,
                  [this](int position, const pmt::pmt_t& key, const pmt::pmt_t& value) {
                      add_item_tag(0, nitems_written(0) + position, key, value);
                  }),
          d_out(channels)
    {
        d_input.enable(known, realign, d_mutex);
        // This only makes the upstream buffers that much larger.
        set_relative_rate(1, aligner::ahead + (1 << 18) / channels);
        deepen_outputs(*this, channels, 2L * aligner::ahead);
        set_tag_propagation_policy(TPP_DONT);
    }

    void calibrate() override
    {
        const std::lock_guard lock(d_mutex);
        d_input.keeper().observe(tags::calibrate, pmt::PMT_T);
    }

    void set_pilot(const antenna_array& array, double azimuth_deg, double elevation_deg) override
    {
        const std::lock_guard lock(d_mutex);
        d_input.keeper().set_pilot(array, azimuth_deg, elevation_deg);
    }

    void set_calibration_samples(int samples) override
    {
        const std::lock_guard lock(d_mutex);
        d_input.keeper().set_capture_length(samples);
    }

    void set_output_file(const std::string& path, bool overwrite) override
    {
        const std::lock_guard lock(d_mutex);
        d_input.keeper().set_output_file(path, overwrite);
    }

    void set_calibration(const calibration& known) override
    {
        const std::lock_guard lock(d_mutex);
        d_input.keeper().load(known);
    }

    void set_station(const std::optional<antenna_array>& array, double sample_rate,
                     double frequency_hz) override
    {
        const std::lock_guard lock(d_mutex);
        d_input.keeper().set_station(array, sample_rate, frequency_hz);
    }

    void set_frequency(double frequency_hz) override
    {
        const std::lock_guard lock(d_mutex);
        if (!std::isnan(frequency_hz))
            d_input.retune(frequency_hz);
    }

    std::optional<calibration> current_calibration() const override
    {
        const std::lock_guard lock(d_mutex);
        return d_input.keeper().current();
    }

    std::vector<int> delays() const override
    {
        const std::lock_guard lock(d_mutex);
        return d_input.slips();
    }

    bool start() override
    {
        const std::lock_guard lock(d_mutex);
        d_input.start();
        return true;
    }

    bool stop() override
    {
        keep_outputs_deep(*this);
        return true;
    }

    void forecast(int /*noutput_items*/, gr_vector_int& required) override
    {
        const std::lock_guard lock(d_mutex);
        // Asking an input that has ended for more than it has would end the block.
        std::fill(required.begin(), required.end(),
                  aligner::behind + std::min(d_input.needed(), d_input.look().final_length));
    }

    int general_work(int noutput_items, gr_vector_int& /*available*/, gr_vector_const_void_star& in,
                     gr_vector_void_star& out) override
    {
        const std::lock_guard lock(d_mutex);
        const aligned_input::supply input = d_input.look();
        if (input.at_end() && input.length <= 0) {
            d_input.finish();
            return WORK_DONE;
        }

        int done = 0;
        while (done < noutput_items && d_input.can_advance(done, input)) {
            for (std::size_t c = 0; c < out.size(); ++c)
                d_out[c] = static_cast<sample*>(out[c]) + done;
            done += d_input.plan(in, done, input, noutput_items - done);
            d_input.deliver(d_out.data());
        }
        pass_tags(done);
        consume_each(done);
        return done;
    }

private:
    void pass_tags(int count)
    {
        for (int c = 0; count > 0 && c < static_cast<int>(d_out.size()); ++c) {
            d_input.find_tags(d_tags, c, 0, count);
            for (tag_t& tag : d_tags) {
                tag.offset += nitems_written(c) - d_input.offset();
                add_item_tag(c, tag);
            }
        }
    }

    mutable std::mutex d_mutex;
    aligned_input d_input;
    std::vector<sample*> d_out;
    std::vector<tag_t> d_tags;
};

} // namespace

align::sptr align::make(int channels, const calibration& known, bool realign)
{
    return gnuradio::make_block_sptr<align_impl>(checked_channels(channels), known, realign);
}

} // namespace gr::subspace
