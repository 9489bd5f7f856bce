// SPDX-License-Identifier: GPL-3.0-or-later
#include "fourier.h"

#include <fftw3.h>
#include <gnuradio/fft/fft.h>

#include <map>

namespace gr::subspace {

void fourier_transform(const aligned_samples& from, aligned_samples& to)
{
    to.resize(from.size());
    auto* in = reinterpret_cast<fftwf_complex*>(const_cast<sample*>(from.data()));
    auto* out = reinterpret_cast<fftwf_complex*>(to.data());

    static auto* const plans = new std::map<std::size_t, fftwf_plan>; // outlives every block
    std::unique_lock lock(gr::fft::planner::mutex());
    fftwf_plan& plan = (*plans)[from.size()];
    if (!plan) {
#ifdef FFTW3F_THREADS
        // As GNU Radio does. A planner made before this writes wisdom that others cannot read.
        fftwf_init_threads();
#endif
        plan =
            fftwf_plan_dft_1d(static_cast<int>(from.size()), in, out, FFTW_FORWARD, FFTW_ESTIMATE);
    }
    lock.unlock();
    fftwf_execute_dft(plan, in, out);
}

} // namespace gr::subspace
