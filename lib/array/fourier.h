// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/types.h>

#include <volk/volk_alloc.hh>

namespace gr::subspace {

using aligned_samples = volk::vector<sample>;

//! An unscaled transform of one size, which any thread may run. Plans are estimated and shared:
//! gr::fft would measure them, which takes longer than a short job.
class fourier_plan
{
public:
    enum direction { forward, backward };

    explicit fourier_plan(std::size_t size, direction way = forward);

    //! The two do not overlap, and are aligned as `aligned_samples` are.
    void operator()(const sample* from, sample* to) const;

private:
    struct steps;
    const steps* d_steps;
};

//! The forward transform of `from`, whose size is a power of two; `to` is another vector.
void fourier_transform(const aligned_samples& from, aligned_samples& to);

} // namespace gr::subspace
