// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "bearings/direction_finder.h"
#include "emitter_book.h"
#include "waveform_maker.h"
#include "witness_list.h"

#include <gnuradio/subspace/survey/surveyor.h>

#include <deque>

namespace gr::subspace::tiles {

//! A transmission, as its track shows it.
struct finding {
    transmission heard;
    signature_doubt doubt;
    calibration_evidence evidence;
    double middle_bin = 0;
};

//! What the reporter keeps with a track that it has announced.
struct report_state {
    std::uint64_t id = 0;
    std::uint64_t emitter = 0;
    double time_s = unknown;
    std::optional<waveform_maker> waveform;
    std::optional<finding> whole; //!< the announcement, if it was over by then
};

//! What was known of the stream from some sample on.
struct stream_state {
    std::uint64_t sample = 0;
    double time_s = unknown; //!< of that sample
    bool calibrated = false;
    distrust fault = distrust::none;
};

//! One stretch of the stream, with no gap or retune in it, as far as it has been analysed.
struct stretch_view {
    air& heard;
    const noise_floor& noise;
    std::uint64_t first_sample;
    std::uint64_t samples; //!< in the stretch if it has ended, and else UINT64_MAX
    period stored;         //!< the rows whose cells are at hand
    double frequency_hz;
    const std::deque<stream_state>& states;
};

//! Turns tracks into transmissions: announces and closes them, with their bearings and emitters.
class reporter
{
public:
    reporter(const antenna_array& array, const survey_settings& settings,
             const surveyor::handlers& listeners);

    //! After a block. If the stretch has ended, everything is closed.
    void report(const stretch_view& view);
    std::vector<transmission> on_the_air(const stretch_view& view);

    //! The channels' phases and the spurs are those of one tuning.
    void retune();

    const witness_list& witnesses() const { return d_witnesses; }
    const emitter_book& emitters() const { return d_emitters; }
    const std::vector<double>& spurs_hz() const { return d_spurs_hz; }

private:
    finding describe(const stretch_view& view, const track& known);
    void locate(const stretch_view& view, const track& known, finding& found);
    bool is_spur(const stretch_view& view, const track& known, const finding& found);
    void calibrate(const stretch_view& view, std::vector<std::pair<track*, finding>>& due);
    void judge(const stretch_view& view, transmission& heard) const;
    void pass_waveform(const stretch_view& view, track& known, const finding* closed);

    antenna_array d_array;
    survey_settings d_settings;
    const surveyor::handlers& d_listeners;
    emitter_book d_emitters;
    witness_list d_witnesses;
    cvector d_air_gains; //!< of the channels, once the air has shown them
    std::vector<double> d_spurs_hz;
    std::uint64_t d_next_id = 0;
};

} // namespace gr::subspace::tiles
