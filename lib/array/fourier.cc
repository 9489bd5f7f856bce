// SPDX-License-Identifier: GPL-3.0-or-later
#include "fourier.h"

#include <fftw3.h>
#include <gnuradio/fft/fft.h>

#include <map>

namespace gr::subspace {
namespace {

fftwf_complex* as_fftw(const sample* samples)
{
    return reinterpret_cast<fftwf_complex*>(const_cast<sample*>(samples));
}

} // namespace

fourier_plan::fourier_plan(std::size_t size, direction way)
{
    // Never freed, so that it outlives every block.
    static auto* const plans = new std::map<std::pair<std::size_t, direction>, fftwf_plan>;
    const std::scoped_lock lock(gr::fft::planner::mutex());
    fftwf_plan& plan = (*plans)[{ size, way }];
    if (!plan) {
#ifdef FFTW3F_THREADS
        // As GNU Radio does. A planner made before this writes wisdom that others cannot read.
        fftwf_init_threads();
#endif
        const aligned_samples from(size), to(size);
        plan = fftwf_plan_dft_1d(static_cast<int>(size), as_fftw(from.data()), as_fftw(to.data()),
                                 way == forward ? FFTW_FORWARD : FFTW_BACKWARD, FFTW_ESTIMATE);
    }
    d_plan = plan;
}

void fourier_plan::operator()(const sample* from, sample* to) const
{
    fftwf_execute_dft(d_plan, as_fftw(from), as_fftw(to));
}

void fourier_transform(const aligned_samples& from, aligned_samples& to)
{
    to.resize(from.size());
    fourier_plan(from.size())(from.data(), to.data());
}

} // namespace gr::subspace
