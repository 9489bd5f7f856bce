// SPDX-License-Identifier: GPL-3.0-or-later
#include "common/dense.h"
#include "common/require.h"
#include "snapshots.h"

#include <gnuradio/subspace/recovery/settings.h>

namespace gr::subspace {

void search_region::check() const
{
    require_range("the start of sector", sector.first, -360, 360);
    require_range("the end of sector", sector.second, -360, 360);
    if (sector.second <= sector.first || sector.second > sector.first + 360)
        refuse("sector is ", sector.first, ":", sector.second,
               ", but its end must be above its start by at most 360 (150:210 looks backwards)");
    require_range("the start of elevation", elevation.first, -90, 90);
    require_range("the end of elevation", elevation.second, elevation.first, 90);
}

training_data training_data::from_samples(const sample_view& samples)
{
    require_range("channels in training", samples.rows(), 2, max_channels);
    require_range("samples in training", samples.cols(), 2, 1e15);
    training_data training{ covariance_of(samples), static_cast<double>(samples.cols()) };
    training.check(static_cast<int>(samples.rows()));
    return training;
}

void training_data::check(int channels) const
{
    if (covariance.size() == 0)
        return;
    if (covariance.rows() != channels || covariance.cols() != channels)
        refuse("training has ", covariance.rows(), " channels, but must have ", channels);
    if (!covariance.allFinite())
        refuse("training holds NaN or infinity, but must be finite");
    require_range("snapshots in training", snapshots, 2, 1e15);
}

} // namespace gr::subspace
