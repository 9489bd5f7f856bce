// SPDX-License-Identifier: GPL-3.0-or-later
#include "common/require.h"

#include <gnuradio/subspace/array/calibration.h>

namespace gr::subspace {

void calibration::check(int channel_count) const
{
    if (!empty() && static_cast<int>(channels.size()) != channel_count)
        refuse(origin.empty() ? "the calibration" : origin + ":", " calibrates ", channels.size(),
               " channels, but there are ", channel_count);
}

calibration calibration::at_rate(double rate) const
{
    calibration converted = *this;
    if (!(rate > 0 && sample_rate > 0))
        return converted;
    converted.sample_rate = rate;
    for (channel_response& channel : converted.channels)
        require_range("a calibration's delay at this sample rate",
                      channel.delay_samples *= rate / sample_rate, -max_slip - 0.5, max_slip + 0.5);
    return converted;
}

} // namespace gr::subspace
