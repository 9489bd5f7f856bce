// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "channeliser.h"
#include "common/setting_or_tag.h"
#include "stream_clock.h"
#include "window_analyser.h"

#include <gnuradio/subspace/sensing/settings.h>

#include <functional>

namespace gr::subspace {

//! Cuts streams into windows and bands, and hands on each frame's subspace and statistics.
//! The results do not depend on how the input is split into calls. Every setter acts at the
//! sample that comes next.
class frame_stream
{
public:
    //! The statistics are null unless they are wanted.
    using frame_handler = std::function<void(const frame_subspace&, const frame_statistics*)>;

    frame_stream(int channels, const sensing_settings& settings, frame_handler handler);

    //! If `pooled`, a window's last frame brings their mean over the window, and the others none.
    void want_statistics(bool pooled);

    void push(const sample* const* channels, std::size_t offset, std::size_t count);

    //! Ends the segment: what is held becomes a short window, if it is enough for one.
    void cut();

    //! Input samples that make a window. Whole windows are analysed in place while none is begun.
    std::size_t window_span() const { return d_window * d_settings.bands; }

    //! The last offset up to `end` at which a window starts.
    std::uint64_t last_boundary(std::uint64_t end) const
    {
        return end - (end - d_window_start) % window_span();
    }
    std::uint64_t position() const { return d_position; }

    //! Ends the segment, and numbers the next sample `position`.
    void restart_at(std::uint64_t position);

    //! As tags give them: see `setting_or_tag`.
    void set_rate(double rate);
    void set_frequency(double frequency_hz);
    //! As the user gives it.
    void impose_frequency(double frequency_hz);
    void set_time(double seconds, double fraction);
    void set_delays(const std::vector<std::int32_t>& delays);
    void set_calibration_stale(bool stale) { d_calibration_stale = stale; }
    void set_calibrated(bool calibrated) { d_calibrated = calibrated; }
    //! Bit i is for channel i. Any overload in a window makes its bearings untrusted.
    void set_overload(std::uint64_t channels);
    void set_training(bool training);

    //! Learns the noise from the next windows, and goes to the calibrated mode after them, or when
    //! called with 0.
    void learn_noise(int windows);

    void set_tolerance_db(double tolerance_db);
    void set_false_alarm(double false_alarm);

private:
    void learn_from_capture();
    void adopt_learnt_noise();
    void follow_frequency(bool retuned);
    void finish_window(const sample* const* in_place, std::size_t offset, std::size_t length,
                       bool cut_short);
    void hand_on(const sample_window& shape, std::uint64_t end, bool cut_short);

    int d_n;
    sensing_settings d_settings;
    frame_handler d_handler;
    std::size_t d_window; //!< samples in each band
    analysis_rules d_rules;
    worker_pool d_pool;
    worker_pool d_no_pool{ 1 };
    std::vector<window_analyser> d_analysers;
    std::vector<band_state> d_bands;
    window_store d_store;
    std::optional<channeliser> d_channeliser;

    std::size_t d_filled = 0;
    std::uint64_t d_position = 0;
    std::uint64_t d_window_start = 0;
    bool d_segment_is_new = true;
    stream_clock d_clock;
    setting_or_tag d_rate{ d_settings.sample_rate };
    setting_or_tag d_frequency{ d_settings.frequency_hz };
    std::vector<std::int32_t> d_delays;
    bool d_calibration_stale = false;
    bool d_calibrated = false;
    std::uint64_t d_overload = 0;
    std::uint64_t d_window_overload = 0; //!< what has ended since the window began
    bool d_training = false;
    int d_quiet_windows = 0;
    std::vector<noise_reference> d_learnt; //!< one a band, while learning
};

} // namespace gr::subspace
