// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "excerpt.h"

namespace gr::subspace {

//! Samples per independent snapshot of the noise: 1 if it is white, and about the oversampling
//! factor otherwise. Measured on the quietest beam of the `live` channels.
double noise_colour(const measured_window& window, const std::vector<int>& live,
                    const excerpt& samples);

} // namespace gr::subspace
