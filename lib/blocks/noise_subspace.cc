// SPDX-License-Identifier: GPL-3.0-or-later
#include "per_band.h"
#include "queued_block.h"
#include "separation/band_noise.h"

#include <gnuradio/subspace/noise_subspace.h>

namespace gr::subspace {
namespace {

class noise_subspace_impl : public noise_subspace, public queued_block
{
public:
    noise_subspace_impl(int channels, const training_data& training)
        : gr::block("noise_subspace",
                    item_signature(2, frame_statistics(channels), decision(channels)),
                    item_signature(1, noise_model(channels))),
          d_channels(channels), d_frame(channels), d_model(channels), d_given(training),
          d_bands([this] { return band_noise(d_channels, d_given, d_training_windows); })
    {
        // A deep buffer lets the solver take many windows a call, and shows when it falls behind.
        deepen_outputs(*this, 1, 128);
        const pmt::pmt_t port = pmt::intern("train");
        message_port_register_in(port);
        set_msg_handler(port, [this](const pmt::pmt_t& message) { obey(message); });
    }

    void train(int windows) override
    {
        require_range("windows", windows, 0, std::numeric_limits<int>::max());
        const std::lock_guard lock(d_mutex);
        d_training_windows = windows;
        for (auto& entry : d_bands)
            entry.second.train(windows);
    }

    void set_training(const training_data& training) override
    {
        training.check(d_channels);
        const trained_interference given(training);
        const std::lock_guard lock(d_mutex);
        d_given = given;
        d_training_windows = 0;
        for (auto& entry : d_bands)
            entry.second.set_interference(given);
    }

private:
    // GRC's buttons send a pair of a name and the value.
    void obey(const pmt::pmt_t& message)
    {
        const pmt::pmt_t value = pmt::is_pair(message) ? pmt::cdr(message) : message;
        constexpr long until_told = std::numeric_limits<int>::max();
        if (pmt::is_bool(value))
            train(pmt::to_bool(value) ? until_told : 0);
        else if (pmt::is_integer(value) && pmt::to_long(value) >= 0)
            train(static_cast<int>(std::min(pmt::to_long(value), until_told)));
        else if (pmt::eq(value, pmt::intern("forget")))
            set_training({});
        else
            d_logger->warn("ignored a train message: send a number of windows, a bool or 'forget'");
    }

    void begin_run() override
    {
        for (auto& entry : d_bands)
            entry.second.drop_frames();
    }

    // Decisions stay in their buffer until their frames have come, which cannot stall: the frames
    // were made first, and are always taken.
    bool ready(const gr_vector_int& available) const override
    {
        return available[0] > 0 || (available[1] > 0 && (!d_lacks_frames || input_ended(0)));
    }

    void accept(const gr_vector_int& available, const gr_vector_const_void_star& in) override
    {
        const bool frames_ended = available[0] == 0 && shortest_input_ended();
        take_items(0, available, in, d_frame, [&] { d_bands[d_frame.span].add(d_frame); });

        const std::size_t size = item_size(d_model.sensed);
        int done = 0;
        for (; done < available[1]; ++done) {
            read_item(static_cast<const char*>(in[1]) + done * size, d_model.sensed);
            band_noise& band = d_bands[d_model.sensed.span];
            if (!frames_ended && !band.covers(d_model.sensed.span))
                break;
            band.complete(d_estimator, d_model);
            emit(0, d_model);
        }
        d_lacks_frames = done < available[1];
        consume(1, done);
    }

    int d_channels;
    frame_statistics d_frame;
    noise_model d_model;
    noise_estimator d_estimator;
    trained_interference d_given;
    int d_training_windows = 0;
    bool d_lacks_frames = false;
    per_band<band_noise> d_bands;
};

} // namespace

noise_subspace::sptr noise_subspace::make(int channels, const training_data& training)
{
    training.check(checked_channels(channels));
    return gnuradio::make_block_sptr<noise_subspace_impl>(channels, training);
}

} // namespace gr::subspace
