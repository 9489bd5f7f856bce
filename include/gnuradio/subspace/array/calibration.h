// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/array/antenna_array.h>

#include <string>
#include <vector>

namespace gr::subspace {

//! The largest slip that is searched for, and the largest delay in a calibration.
constexpr int max_slip = 4096;

//! What one receiver channel does to its antenna's signal s:
//! x(t) = 10^(gain_db / 20) exp(j phase) s(t - delay_samples).
struct channel_response {
    double gain_db = 0;
    double phase_deg = 0;       //!< at the tuned frequency
    double delay_samples = 0;   //!< negative means early
    double coherence = unknown; //!< with channel 0 when it was measured; 1 is perfect

    cdouble gain() const
    {
        return std::polar(std::pow(10, gain_db / 20), phase_deg * radians_per_degree);
    }
};

//! What is known of a receiver and its antennas. With no channels it is no calibration.
struct calibration {
    calibration(std::vector<channel_response> responses = {}, double frequency = unknown,
                double rate = unknown, double time = unknown)
        : channels(std::move(responses)), frequency_hz(frequency), sample_rate(rate), time_s(time)
    {
    }

    //! As `load_calibration`, so a file's name can stand for its calibration. "" stands for none.
    calibration(const std::string& path);
    calibration(const char* path) : calibration(std::string(path)) {}

    bool empty() const { return channels.empty(); }

    //! Throws std::invalid_argument if it is for another number of channels.
    void check(int channel_count) const;

    //! With the delays in samples of another rate, if both are known. Throws
    //! std::invalid_argument if one then exceeds `max_slip`.
    calibration at_rate(double rate) const;

    //! The array, with the manifold that the pilots measured if there were several.
    antenna_array applied_to(const antenna_array& array) const;

    std::vector<channel_response> channels;
    double frequency_hz;
    double sample_rate;
    double time_s;                //!< Unix time
    rmatrix pilot_directions_deg; //!< [pilots, 2]: azimuth and elevation
    cmatrix pilot_responses;      //!< [channels, pilots], after the channels' correction
    std::string origin;           //!< the file that it came from, for messages
};

constexpr int min_calibration_samples = 1024;

//! Measures each channel against channel 0, from one signal that all of them receive.
//!
//! `pilot_response` is the steering vector of a pilot; leave it empty for a splitter or a noise
//! source. A signal too narrow to show a delay gives gain and phase alone. Throws
//! std::invalid_argument, naming the channel, if one does not share the signal.
std::vector<channel_response> measure_channels(const sample_view& samples,
                                               const cvector& pilot_response = {});

//! The same from a capture for each pilot, whose azimuth and elevation are a row of
//! `directions_deg`. Several also give a measured manifold. The frequency may be the array's own.
calibration measure_pilots(const std::vector<sample_view>& captures, const rmatrix& directions_deg,
                           const antenna_array& array, double frequency_hz = unknown,
                           double sample_rate = unknown);

//! The channels' gains and phases from emitters at unknown bearings near the horizon: a column of
//! `signatures` for each, heard at `carriers_hz`, which may be empty or unknown. Throws
//! std::invalid_argument, with the reason, if they do not suffice.
calibration calibrate_from_air(const cmatrix& signatures, const rvector& carriers_hz,
                               const antenna_array& array, double frequency_hz = unknown);

} // namespace gr::subspace
