// SPDX-License-Identifier: GPL-3.0-or-later
#include "common/require.h"

#include <gnuradio/io_signature.h>
#include <gnuradio/subspace/scene_source.h>
#include <gnuradio/subspace/tags.h>

#include <chrono>
#include <thread>

namespace gr::subspace {

namespace {

class scene_source_impl : public scene_source
{
public:
    scene_source_impl(scene simulated, std::uint64_t samples, double sample_rate, bool throttle)
        : gr::sync_block("scene_source", gr::io_signature::make(0, 0, 0),
                         outputs_of(simulated.settings())),
          d_scene(std::move(simulated)), d_samples(samples), d_sample_rate(sample_rate),
          d_throttle(throttle)
    {
    }

    void set_emitters(const std::vector<emitter>& emitters) override
    {
        const std::lock_guard lock(d_mutex);
        d_scene.set_emitters(emitters);
    }

    bool start() override
    {
        d_due = clock::now();
        return true;
    }

    int work(int room, gr_vector_const_void_star& /*in*/, gr_vector_void_star& out) override
    {
        std::uint64_t count = room;
        if (d_samples > 0)
            count = std::min(count, d_samples - d_sent);
        if (count == 0)
            return WORK_DONE;
        if (d_throttle)
            count = wait_for(count);
        if (d_sent == 0)
            tag_start();

        const std::lock_guard lock(d_mutex);
        d_scene.generate(reinterpret_cast<sample* const*>(out.data()), static_cast<int>(out.size()),
                         count);
        d_sent += count;
        return static_cast<int>(count);
    }

private:
    using clock = std::chrono::steady_clock;

    static gr::io_signature::sptr outputs_of(const scene_settings& settings)
    {
        const int channels = settings.array.size();
        return gr::io_signature::make(
            channels, channels + static_cast<int>(settings.emitters.size()), sizeof(sample));
    }

    //! Sleeps until some of `count` samples are due, briefly enough for a prompt stop.
    std::uint64_t wait_for(std::uint64_t count)
    {
        constexpr double longest_sleep_s = 0.05;
        count = std::min(count, static_cast<std::uint64_t>(d_sample_rate * longest_sleep_s) + 1);
        d_due += std::chrono::duration_cast<clock::duration>(
            std::chrono::duration<double>(static_cast<double>(count) / d_sample_rate));
        std::this_thread::sleep_until(d_due);
        return count;
    }

    void tag_start()
    {
        const std::lock_guard lock(d_mutex);
        const antenna_array& array = d_scene.settings().array;
        for (int port = 0; port < array.size(); ++port) {
            const std::uint64_t offset = nitems_written(port);
            if (!std::isnan(d_sample_rate)) {
                add_item_tag(port, offset, tags::rx_rate, pmt::from_double(d_sample_rate));
                add_item_tag(port, offset, tags::rx_time,
                             pmt::make_tuple(pmt::from_uint64(0), pmt::from_double(0)));
            }
            if (!std::isnan(array.frequency_hz()))
                add_item_tag(port, offset, tags::rx_freq, pmt::from_double(array.frequency_hz()));
        }
    }

    std::mutex d_mutex;
    scene d_scene;
    const std::uint64_t d_samples;
    const double d_sample_rate;
    const bool d_throttle;
    std::uint64_t d_sent = 0;
    clock::time_point d_due;
};

} // namespace

scene_source::sptr scene_source::make(const scene_settings& settings, std::uint64_t samples,
                                      double sample_rate, bool throttle)
{
    if (throttle || !std::isnan(sample_rate))
        require_range("sample_rate", sample_rate, 1, 1e12);
    return gnuradio::make_block_sptr<scene_source_impl>(scene(settings), samples, sample_rate,
                                                        throttle);
}

} // namespace gr::subspace
