// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/array/calibration.h>
#include <gnuradio/subspace/recovery/settings.h>
#include <gnuradio/subspace/survey/transmission.h>

#include <functional>

namespace gr::subspace {

constexpr int max_survey_channels = 64;

struct survey_settings {
    double sample_rate = unknown;
    double frequency_hz = unknown; //!< or else the array's
    search_region region;
    bool calibrated = false; //!< the user vouches for the channels' phases
    bool waveforms = false;
    int threads = 1; //!< the results do not depend on it
    //! Finds the channels' gains and phases from the emitters heard so far, for the bearings.
    bool from_air = false;

    //! Throws std::invalid_argument for what is out of range. The rate may still be unknown.
    void check(int channels) const;
};

//! The power of the band in a stretch of samples, over the noise's.
struct band_powers {
    std::uint64_t sample_start = 0;
    std::uint64_t samples_per_column = 0;
    Eigen::ArrayXXf
        powers;        //!< [bins, columns]; bin b is (b / bins - 1 / 2) of the rate from the centre
    bool last = false; //!< before a gap, a retune or the end
};

//! Lists the transmissions in aligned streams, in flat memory. How the streams are cut does not
//! matter. docs/survey.md has the method.
class surveyor
{
public:
    //! Any may be empty, and none changes what the others get.
    struct handlers {
        //! Once as announced, unless it is over by then, and once as closed.
        std::function<void(const transmission&)> on_transmission;
        //! Before the transmission is closed.
        std::function<void(const transmission&, const waveform_piece&)> on_waveform;
        //! After each block of a few tens of milliseconds. It may call `on_the_air`.
        std::function<void(const band_powers&)> on_block;
        //! If it is given and says no, `on_block` is skipped, which saves some time.
        std::function<bool()> wants_blocks;
    };

    //! The array may be `unplaced`.
    surveyor(const antenna_array& array, const survey_settings& settings, handlers listeners);
    ~surveyor();

    void push(const sample* const* channels, std::size_t count);

    //! Closes every transmission. What is pushed next is a new stretch, as after a gap or a retune.
    void finish();

    //! These hold from the next sample on. A new rate or frequency needs `finish` first.
    void set_tuning(double sample_rate, double frequency_hz);
    void set_time(double time_s);
    //! `fault` is `none`, or why no bearing is to be trusted.
    void set_receiver_state(bool calibrated, distrust fault);

    //! The announced transmissions that are not closed, as they are now.
    std::vector<transmission> on_the_air();
    //! The most recently heard 4096, by their ids.
    std::vector<emitter_summary> emitters() const;
    //! The offsets of the tones that are left out as the receiver's own.
    std::vector<double> spurs_hz() const;
    //! The channels' gains and phases that the emitters so far show on an array, on top of what
    //! was corrected before the survey. Throws std::invalid_argument if they do not suffice.
    calibration calibration_from_air(const antenna_array& array) const;
    //! The blocks in which there were too many signals to list them all.
    std::uint64_t crowded_blocks() const;

private:
    class implementation;
    std::unique_ptr<implementation> d_own;
};

struct surveyed_transmission : transmission {
    double waveform_rate = unknown;
    std::vector<sample> waveform; //!< centred on `offset_hz`, from `sample_start` on
};

//! Surveys samples in memory. The transmissions are in the order in which they begin.
std::vector<surveyed_transmission> survey_samples(const sample_view& samples,
                                                  const antenna_array& array,
                                                  const survey_settings& settings);

} // namespace gr::subspace
