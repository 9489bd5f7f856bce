// SPDX-License-Identifier: GPL-3.0-or-later
#include "calibration_keeper.h"

#include "io/calibration_json.h"
#include "io/files.h"
#include "tag_values.h"

#include <gnuradio/subspace/io/calibration_file.h>

namespace gr::subspace {

void calibration_keeper::load(const std::string& path)
{
    d_current = path.empty() ? std::nullopt : std::optional(load_calibration_for(path, d_channels));
    d_stale = false;
    check_frequency();
}

void calibration_keeper::set_pilot(const antenna_array& array, double azimuth_deg,
                                   double elevation_deg)
{
    require_range("the pilot array's elements", array.size(), d_channels, d_channels);
    require_range("azimuth_deg", azimuth_deg, -360, 360);
    d_pilot_elevation_deg = require_range("elevation_deg", elevation_deg, -90, 90);
    d_pilot_azimuth_deg = azimuth_deg;
    d_pilot_array = array;
}

void calibration_keeper::set_capture_length(int samples)
{
    d_capture_length = require_range("calibration_samples", samples, min_calibration_samples,
                                     std::floor(0x1p25 / d_channels));
    d_captured = 0;
}

void calibration_keeper::set_output_file(const std::string& path, bool overwrite)
{
    if (!path.empty() && path != d_output_file)
        require_writable(path, overwrite);
    d_output_file = path;
}

void calibration_keeper::observe(const pmt::pmt_t& key, const pmt::pmt_t& value)
{
    if (key == tags::calibrate) {
        start_capture(value);
    } else if (key == tags::rx_freq && real_number(value)) {
        if (!same_frequency(d_frequency_hz, *real_number(value)))
            d_captured = 0; // a capture must not span a retune
        d_frequency_hz = *real_number(value);
        check_frequency();
    } else if (key == tags::rx_rate && real_number(value) > 0) {
        d_sample_rate = *real_number(value);
    }
}

void calibration_keeper::retune(double frequency_hz, bool running)
{
    d_stale |= running && d_current && std::isnan(d_current->frequency_hz) && frequency_hz > 0;
    observe(tags::rx_freq, pmt::from_double(frequency_hz));
}

// Oscillators lock at new phases after each retune, so tuning back does not clear `d_stale`.
void calibration_keeper::check_frequency()
{
    if (!d_current || std::isnan(d_frequency_hz))
        return;
    if (std::isnan(d_current->frequency_hz))
        d_current->frequency_hz = d_frequency_hz;
    d_stale |= !same_frequency(d_current->frequency_hz, d_frequency_hz);
}

void calibration_keeper::start_capture(const pmt::pmt_t& request)
{
    // Buttons send a pair of a name and their state.
    if (pmt::is_false(pmt::is_pair(request) ? pmt::cdr(request) : request))
        return;
    const auto azimuth_deg = number_named(request, "azimuth_deg");
    d_pilot_requested = azimuth_deg.has_value();
    d_pilot_azimuth_deg = azimuth_deg.value_or(d_pilot_azimuth_deg);
    d_pilot_elevation_deg = number_named(request, "elevation_deg").value_or(d_pilot_elevation_deg);
    d_capturing = true;
    d_captured = 0;
}

void calibration_keeper::capture(const sample* const* in, int count)
{
    d_capture.resize(d_channels, d_capture_length);
    for (int c = 0; c < d_channels; ++c)
        std::copy_n(in[c], count, &d_capture(c, d_captured));
    d_captured += count;
}

pmt::pmt_t calibration_keeper::finish(bool& measured)
{
    d_capturing = measured = false;
    try {
        if (d_pilot_requested && !d_pilot_array)
            refuse("the request gives a pilot's bearing, but no array is set");
        const cvector pilot = d_pilot_array
                                  ? d_pilot_array->steering(d_pilot_azimuth_deg,
                                                            d_pilot_elevation_deg, d_frequency_hz)
                                  : cvector();
        d_capture.resize(d_channels, d_capture_length);
        d_current = calibration{ measure_channels(d_capture.leftCols(d_captured), pilot),
                                 d_frequency_hz, d_sample_rate, timestamp::now().in_seconds() };
        d_stale = false;
        measured = true;
        if (!d_output_file.empty())
            save_calibration(*d_current, d_output_file, true);
        return json_to_pmt(calibration_json(*d_current));
    } catch (const std::exception& error) {
        return json_to_pmt({ { "error", error.what() } });
    }
}

} // namespace gr::subspace
