// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/types.h>

#include <volk/volk_alloc.hh>

namespace gr::subspace {

using aligned_samples = volk::vector<sample>;

//! The forward transform of `from`, whose size is a power of two; `to` is another vector. Plans
//! are estimated and shared: gr::fft would measure them, which takes longer than a short job.
void fourier_transform(const aligned_samples& from, aligned_samples& to);

} // namespace gr::subspace
