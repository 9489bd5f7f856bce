// SPDX-License-Identifier: GPL-3.0-or-later
#include "frame_stream.h"

#include "common/require.h"
#include "mirror_images.h"

#include <gnuradio/subspace/array/aligned_copy.h>
#include <gnuradio/subspace/interruption.h>
#include <gnuradio/subspace/sensing/sense.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace gr::subspace {

frame_stream::frame_stream(int channels, const sensing_settings& settings, frame_handler handler)
    : d_n(channels), d_settings(settings.resolved(channels)),
      d_window(static_cast<std::size_t>(*d_settings.frame_len) * d_settings.frames),
      d_pool(d_settings.threads), d_store(channels, d_settings.bands, d_window),
      d_clock(d_settings.sample_rate, window_span() / d_settings.frames, window_span()),
      d_delays(channels)
{
    const int bands = d_settings.bands;
    // Threads share the bands if there are several, and else the frames.
    const int analysers = bands > 1 ? d_pool.size() : 1;
    d_analysers.reserve(analysers);
    for (int k = 0; k < analysers; ++k)
        d_analysers.emplace_back(d_n, d_settings.frames, bands > 1 ? d_no_pool : d_pool);
    // Elsewhere than in the middle band, a constant is a carrier at the band's centre.
    for (int band = 0; band < bands; ++band)
        d_bands.emplace_back(d_n, d_settings.frames, d_settings.remove_dc && band == bands / 2);
    if (bands > 1)
        d_channeliser.emplace(d_n, bands, d_pool);
    follow_frequency(false);
    d_rules.dimension = d_settings.dimension;
    set_tolerance_db(d_settings.tolerance_db);
    if (d_settings.noise.size() > 0)
        learn_from_capture();
    d_handler = std::move(handler);
}

void frame_stream::learn_from_capture()
{
    const sample_matrix recorded = std::move(d_settings.noise);
    const aligned_copy aligned(recorded, d_settings.calibration, false);
    const sample_view capture = aligned.samples();
    learn_noise(std::numeric_limits<int>::max());
    push(row_pointers(capture).data(), 0, capture.cols());
    cut();
    learn_noise(0);
    if (d_bands.front().reference.snapshots == 0)
        refuse("noise has ", capture.cols(), " samples, but must have at least ",
               16 * d_n * d_settings.bands, " that are finite and not all the same");
    restart_at(0);
}

void frame_stream::want_statistics(bool pooled)
{
    for (band_state& band : d_bands)
        if (band.statistics.empty())
            band.statistics.assign(pooled ? 1 : d_settings.frames, frame_statistics(d_n));
}

void frame_stream::push(const sample* const* channels, std::size_t offset, std::size_t count)
{
    for (const std::size_t end = offset + count; offset < end;) {
        check_interruption();
        std::size_t taken = std::min(end - offset, d_window - d_filled);
        const bool in_place = !d_channeliser && taken == d_window;
        if (d_channeliser) {
            taken = d_channeliser->push(channels, offset, end - offset, d_store, d_filled,
                                        d_window - d_filled);
        } else if (!in_place) {
            for (int i = 0; i < d_n; ++i)
                std::copy_n(channels[i] + offset, taken, d_store.rows(0)[i] + d_filled);
            d_filled += taken;
        }
        d_position += taken;
        if (in_place || d_filled == d_window)
            finish_window(in_place ? channels : nullptr, in_place ? offset : 0, d_window, false);
        offset += taken;
    }
}

void frame_stream::cut()
{
    if (d_channeliser)
        d_channeliser->finish(d_store, d_filled);
    // After a whole window, a decision from less than a frame would look like a change of scene.
    const int least = std::max(fewest_samples, d_segment_is_new ? 0 : *d_settings.frame_len);
    if (d_filled >= static_cast<std::size_t>(least))
        finish_window(nullptr, 0, d_filled, true);
    d_filled = 0;
    d_window_start = d_position;
    d_segment_is_new = true;
}

void frame_stream::restart_at(std::uint64_t position)
{
    cut();
    d_position = d_window_start = position;
    d_clock = stream_clock(d_clock.rate(), window_span() / d_settings.frames, window_span());
}

void frame_stream::finish_window(const sample* const* in_place, std::size_t offset,
                                 std::size_t length, bool cut_short)
{
    const int frames = std::max(static_cast<int>(length / *d_settings.frame_len), 1);
    if (in_place == nullptr)
        d_store.rows(0); // allocates, before the workers ask
    const int bands = d_settings.bands;
    d_pool.for_each((bands - 1) / 2, [&](int pair, int /*worker*/) {
        cancel_mirror_image(d_store, bands / 2 + 1 + pair, bands, d_n, length);
    });
    d_pool.for_each(bands, [&](int band, int worker) {
        const sample_window samples{ in_place ? in_place : d_store.rows(band), offset, length,
                                     frames };
        d_analysers[worker].analyse(samples, d_rules, d_bands[band],
                                    d_quiet_windows > 0 ? &d_learnt[band] : nullptr);
    });
    const std::uint64_t end = cut_short ? d_position : d_window_start + window_span();
    if (d_handler)
        hand_on({ nullptr, 0, length, frames }, end, cut_short);
    d_window_start = end;
    d_filled = 0;
    d_segment_is_new = false;
    if (d_quiet_windows > 0 && --d_quiet_windows == 0)
        adopt_learnt_noise();
}

void frame_stream::hand_on(const sample_window& shape, std::uint64_t end, bool cut_short)
{
    const int bands = d_settings.bands;
    const auto end_of = [](const extent& part) { return part.sample_start + part.sample_count; };
    extent span;
    span.sample_rate = d_clock.rate();
    span.bands = bands;
    span.training = d_training;
    span.untrusted = d_calibration_stale ? distrust::retuned_since_calibration : distrust::none;
    const std::uint64_t overload = std::exchange(d_window_overload, 0) | d_overload;
    if (overload != 0 || std::any_of(d_bands.begin(), d_bands.end(),
                                     [](const band_state& band) { return band.overloaded; }))
        span.untrusted = distrust::overload;
    span.calibrated = d_calibrated;
    for (int band = 0; band < bands; ++band) {
        const int from_middle = band - bands / 2;
        span.band = band;
        span.frequency_hz = d_settings.frequency_hz +
                            (from_middle == 0 ? 0 : span.sample_rate * from_middle / bands);
        std::vector<frame_subspace>& subspaces = d_bands[band].subspaces;
        for (int index = 0; index < shape.frames; ++index) {
            const bool last = index + 1 == shape.frames;
            extent& own = subspaces[index].span = span;
            own.sample_start = index > 0 ? end_of(subspaces[index - 1].span) : d_window_start;
            own.sample_count =
                (last ? end : d_window_start + shape.frame_start(index + 1) * bands) -
                own.sample_start;
            own.time_s = d_clock.time_at(own.sample_start);
            own.starts_segment = d_segment_is_new && index == 0;
            own.ends_segment = cut_short && last;

            std::vector<channel_status>& channels = subspaces[index].channels;
            for (int i = 0; i < std::min(d_n, 64) && overload >> i != 0; ++i)
                if ((overload >> i & 1) != 0 && channels[i].state == channel_state::ok)
                    channels[i].state = channel_state::clipping;
            mark_slips(d_delays, channels);
        }

        std::vector<frame_statistics>& statistics = d_bands[band].statistics;
        const bool pooled = statistics.size() == 1;
        for (int index = 0; index < shape.frames; ++index) {
            const extent& own = subspaces[index].span;
            frame_statistics* due = nullptr;
            if (pooled ? index + 1 == shape.frames : !statistics.empty()) {
                due = &statistics[pooled ? 0 : index];
                due->span = subspaces[pooled ? 0 : index].span;
                due->span.sample_count = end_of(own) - due->span.sample_start;
                due->span.ends_segment = own.ends_segment;
            }
            d_handler(subspaces[index], due);
        }
    }
}

void frame_stream::set_rate(double rate)
{
    if (!(rate > 0))
        return;
    if (d_rate.tag(rate))
        cut();
    if (d_rate.value() != d_clock.rate())
        d_clock.set_rate(d_position, d_rate.value());
}

void frame_stream::set_frequency(double frequency_hz)
{
    follow_frequency(d_frequency.tag(frequency_hz));
}

void frame_stream::impose_frequency(double frequency_hz)
{
    follow_frequency(d_frequency.set(frequency_hz));
}

void frame_stream::follow_frequency(bool retuned)
{
    const double frequency_hz =
        std::isnan(d_frequency.value()) ? d_settings.assumed_frequency_hz : d_frequency.value();
    if (d_position > 0 && (retuned || std::abs(frequency_hz - d_settings.frequency_hz) > 0)) {
        cut();
        // Noise that was learnt at another frequency would show as emitters here.
        for (band_state& band : d_bands) {
            band.reference = {};
            band.receiver.forget();
        }
        d_learnt.assign(d_learnt.size(), {});
    }
    d_settings.frequency_hz = frequency_hz;
}

void frame_stream::set_time(double seconds, double fraction)
{
    if (d_clock.is_gap(d_position, seconds, fraction))
        cut();
    d_clock.set_time(d_position, seconds, fraction);
}

void frame_stream::set_delays(const std::vector<std::int32_t>& delays)
{
    if (delays.size() == d_delays.size())
        d_delays = delays;
}

void frame_stream::set_overload(std::uint64_t channels)
{
    d_window_overload |= d_position > d_window_start ? d_overload : 0;
    d_overload = channels;
}

void frame_stream::set_training(bool training)
{
    if (training != d_training)
        cut();
    d_training = training;
}

void frame_stream::learn_noise(int windows)
{
    if (windows == 0 && d_quiet_windows > 0)
        adopt_learnt_noise();
    if (windows > 0 && d_quiet_windows == 0)
        d_learnt.assign(d_bands.size(), {});
    d_quiet_windows = windows;
}

void frame_stream::adopt_learnt_noise()
{
    for (std::size_t band = 0; band < d_bands.size(); ++band) {
        if (d_learnt[band].snapshots >= 4 * d_n) {
            d_bands[band].reference = d_learnt[band];
            d_bands[band].receiver.forget();
        }
    }
    d_rules.edges = noise_edges(d_n, d_settings.false_alarm);
}

void frame_stream::set_tolerance_db(double tolerance_db)
{
    d_rules.tolerance = std::pow(10, require_range("tolerance_db", tolerance_db, 0, 20) / 10);
    for (band_state& band : d_bands)
        band.receiver.forget();
}

void frame_stream::set_false_alarm(double false_alarm)
{
    d_settings.false_alarm = require_range("false_alarm", false_alarm, 1e-12, 0.2);
    if (!d_rules.edges.empty())
        d_rules.edges = noise_edges(d_n, false_alarm);
}

} // namespace gr::subspace
