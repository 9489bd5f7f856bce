// SPDX-License-Identifier: GPL-3.0-or-later
#include "fourier.h"

#include "simd/channel_kernels.h"
#include "simd/dispatch.h"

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

//! FFTW's estimated plans for long transforms take strides that thrash the cache, and up to twice
//! the time. So it transforms every fourth sample four times, and a kernel joins the quarters.
struct fourier_plan::steps {
    steps(int size, direction way) : sign(way == forward ? FFTW_FORWARD : FFTW_BACKWARD)
    {
#ifdef FFTW3F_THREADS
        // As GNU Radio does. A planner made before this writes wisdom that others cannot read.
        fftwf_init_threads();
#endif
        constexpr int shortest_split = 8192;
        const int parts = size >= shortest_split && size % 32 == 0 ? 4 : 1;
        const int length = size / parts;
        const aligned_samples from(size), to(size);
        plan = fftwf_plan_many_dft(1, &length, parts, as_fftw(from.data()), nullptr, parts, 1,
                                   as_fftw(to.data()), nullptr, 1, length, sign, FFTW_ESTIMATE);
        for (int k = 0; parts > 1 && k < length; ++k)
            twiddles.emplace_back(std::polar(1.0, sign * 2 * pi * k / size));
    }

    int sign;
    fftwf_plan plan;
    aligned_samples twiddles; //!< empty unless it is split
};

fourier_plan::fourier_plan(std::size_t size, direction way)
{
    // Never freed, so that it outlives every block.
    static auto* const plans = new std::map<std::pair<std::size_t, direction>, steps>;
    const std::scoped_lock lock(gr::fft::planner::mutex());
    d_steps = &plans->try_emplace({ size, way }, static_cast<int>(size), way).first->second;
}

void fourier_plan::operator()(const sample* from, sample* to) const
{
    fftwf_execute_dft(d_steps->plan, as_fftw(from), as_fftw(to));
    if (!d_steps->twiddles.empty())
        simd::kernels<simd::channel_kernels>().join_quarters(
            reinterpret_cast<float*>(to), static_cast<int>(d_steps->twiddles.size()),
            reinterpret_cast<const float*>(d_steps->twiddles.data()), d_steps->sign);
}

void fourier_transform(const aligned_samples& from, aligned_samples& to)
{
    to.resize(from.size());
    fourier_plan(from.size())(from.data(), to.data());
}

} // namespace gr::subspace
