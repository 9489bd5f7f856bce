// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/subspace/array/aligned_copy.h>
#include <gnuradio/subspace/sensing/settings.h>

namespace gr::subspace {

sample_matrix sensing_settings::tuned(const sample_view& samples) const
{
    const aligned_copy aligned(samples, calibration, realign);
    const double centre_hz = std::isnan(frequency_hz) ? assumed_frequency_hz : frequency_hz;
    return tune_samples(aligned.samples(), channel, sample_rate, centre_hz, remove_dc);
}

sensing_settings sensing_settings::behind_tuning() const
{
    sensing_settings rest = *this;
    if (noise.size() > 0)
        rest.noise = tuned(noise);
    rest.channel = {};
    rest.sample_rate = rest.frequency_hz = rest.assumed_frequency_hz = unknown;
    rest.calibration = {};
    rest.realign = false;
    rest.remove_dc = false; // what lies at 0 Hz now is the carrier
    return rest;
}

} // namespace gr::subspace
