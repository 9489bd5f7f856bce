// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "io/files.h"
#include <gnuradio/subspace/array/antenna_array.h>
#include <gnuradio/subspace/array/calibration.h>

#include <pmt/pmt.h>

#include <optional>
#include <utility>

namespace gr::subspace {

namespace tags {
//! A request to measure a calibration; also the name of Align's message port.
inline const pmt::pmt_t calibrate = pmt::intern("calibrate");
} // namespace tags

//! Align's calibration: the one in force, whether it still holds, and the capture for the next.
class calibration_keeper
{
public:
    explicit calibration_keeper(int channels) : d_channels(channels) {}

    void load(const calibration& known);

    //! What the user has set. The rate wins over tags; either may be unknown.
    void set_station(const std::optional<antenna_array>& array, double sample_rate,
                     double frequency_hz);
    void set_pilot(const antenna_array& array, double azimuth_deg, double elevation_deg);
    void set_capture_length(int samples);
    void set_output_file(const std::string& path, bool overwrite);

    //! Takes note of a stream tag, or of a message under the key `calibrate`.
    void observe(const pmt::pmt_t& key, const pmt::pmt_t& value);

    //! Takes note of a frequency that no tag brought. The first may be a change too, if `running`.
    void retune(double frequency_hz, bool running);

    //! Samples still to capture; 0 when no calibration is being measured.
    int samples_wanted() const { return d_capturing ? d_capture_length - d_captured : 0; }
    void capture(const sample* const* in, int count);

    //! Ends the capture and returns the message that reports it.
    pmt::pmt_t finish();

    const std::optional<calibration>& current() const { return d_current; }

    //! Whether these two have changed since this was last asked.
    bool take_change() { return std::exchange(d_changed, false); }
    std::vector<channel_response> responses(); //!< at the stream's rate
    double crossing_samples() const;

    bool stale() const { return d_stale; }

private:
    void start_capture(const pmt::pmt_t& request);
    void check_frequency();

    int d_channels;
    std::optional<calibration> d_current;
    bool d_stale = false;
    double d_frequency_hz = unknown;
    double d_sample_rate = unknown;
    bool d_rate_is_set = false;
    bool d_changed = false;
    std::optional<antenna_array> d_array;
    double d_set_frequency_hz = unknown;

    std::optional<antenna_array> d_pilot_array;
    double d_pilot_azimuth_deg = 0;
    double d_pilot_elevation_deg = 0;
    bool d_pilot_requested = false;
    std::string d_output_file;
    output_guard d_guard;

    sample_matrix d_capture;
    int d_capture_length = 32768;
    int d_captured = 0;
    bool d_capturing = false;
};

} // namespace gr::subspace
