// SPDX-License-Identifier: GPL-3.0-or-later
#include "calibration_keeper.h"

#include "io/calibration_json.h"
#include "io/files.h"
#include "tag_values.h"

#include <gnuradio/subspace/io/calibration_file.h>

namespace gr::subspace {

void calibration_keeper::load(const calibration& known)
{
    known.check(d_channels);
    d_current = known.empty() ? std::nullopt : std::optional(known);
    d_stale = false;
    d_changed = true;
    check_frequency();
}

void calibration_keeper::set_station(const std::optional<antenna_array>& array, double sample_rate,
                                     double frequency_hz)
{
    d_array = array;
    d_set_frequency_hz = frequency_hz;
    d_rate_is_set = sample_rate > 0;
    d_sample_rate = sample_rate;
    d_changed = true;
}

std::vector<channel_response> calibration_keeper::responses()
{
    try {
        return d_current.value_or(calibration()).at_rate(d_sample_rate).channels;
    } catch (const std::invalid_argument&) {
        d_stale = true; // its delays are out of reach at this rate
        return {};
    }
}

double calibration_keeper::crossing_samples() const
{
    const double carrier_hz = d_set_frequency_hz > 0 ? d_set_frequency_hz : d_frequency_hz;
    return d_array ? d_array->crossing_samples(d_sample_rate, carrier_hz) : 0;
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
        d_changed |= d_array && std::isnan(d_frequency_hz);
        d_frequency_hz = *real_number(value);
        check_frequency();
    } else if (key == tags::rx_rate && real_number(value) > 0 && !d_rate_is_set) {
        d_changed |= d_sample_rate != *real_number(value);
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

pmt::pmt_t calibration_keeper::finish()
{
    d_capturing = false;
    try {
        if (d_pilot_requested && !d_pilot_array)
            refuse("the request gives a pilot's bearing, but no array is set");
        d_capture.resize(d_channels, d_capture_length);
        const sample_view captured = d_capture.leftCols(d_captured);
        d_current =
            d_pilot_array
                ? measure_pilots({ captured },
                                 Eigen::RowVector2d(d_pilot_azimuth_deg, d_pilot_elevation_deg),
                                 *d_pilot_array, d_frequency_hz, d_sample_rate)
                : calibration(measure_channels(captured), d_frequency_hz, d_sample_rate);
        d_current->time_s = timestamp::now().in_seconds();
        d_stale = false;
        d_changed = true;
        if (!d_output_file.empty()) {
            d_guard.require_unread(d_output_file);
            save_calibration(*d_current, d_output_file, true);
        }
        return json_to_pmt(calibration_json(*d_current));
    } catch (const std::exception& error) {
        return json_to_pmt({ { "error", error.what() } });
    }
}

} // namespace gr::subspace
