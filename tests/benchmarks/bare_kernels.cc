// SPDX-License-Identifier: GPL-3.0-or-later
// The covariance kernel, OpenBLAS's, and the processor's limit, each in a loop with nothing else.

#include "receiver/measured_window.h"
#include "simd/dispatch.h"
#include "simd/moments_kernels.h"

#include <cblas.h>
#include <pybind11/eigen.h>
#include <pybind11/pybind11.h>

namespace gr::subspace {
namespace {

cmatrix repeat_moments(const sample_view& samples, int times)
{
    const auto n = static_cast<int>(samples.rows());
    const auto& kernels = simd::kernels<simd::moments_kernels>();
    const std::vector<const sample*> rows = row_pointers(samples);

    measured_frame frame(n);
    for (int k = 0; k < times; ++k)
        kernels.fast({ reinterpret_cast<const float* const*>(rows.data()), 0,
                       static_cast<std::size_t>(samples.cols()), n,
                       reinterpret_cast<double*>(frame.mean.data()),
                       reinterpret_cast<double*>(frame.covariance.data()) });
    return frame.covariance;
}

sample_matrix repeat_cherk(const sample_view& samples, int times)
{
    const auto n = static_cast<int>(samples.rows());
    const auto length = static_cast<int>(samples.cols());
    sample_matrix lower = sample_matrix::Zero(n, n);
    for (int k = 0; k < times; ++k)
        cblas_cherk(CblasRowMajor, CblasLower, CblasNoTrans, n, length,
                    1.0F / static_cast<float>(length), samples.data(), length, 0, lower.data(), n);
    return lower;
}

using floats_4 = float __attribute__((vector_size(16)));
using floats_8 = float __attribute__((vector_size(32)));
using floats_16 = float __attribute__((vector_size(64)));

//! Returns how many multiply-adds it did.
template <class Floats>
__attribute__((always_inline)) inline double multiply_add(long times)
{
    constexpr int chains = 12;
    volatile float unknowable = 0.5F;
    const Floats factor = Floats{} + unknowable;
    Floats sums[chains];
    for (Floats& sum : sums)
        sum = Floats{} + unknowable;
    for (long k = 0; k < times; ++k)
#pragma GCC unroll 12
        for (Floats& sum : sums)
            sum = sum * factor + factor;
    for (const Floats& sum : sums)
        for (std::size_t lane = 0; lane < sizeof sum / sizeof(float); ++lane)
            unknowable = sum[lane];
    return static_cast<double>(times) * chains * sizeof(Floats) / sizeof(float);
}

#ifdef __x86_64__
__attribute__((target("avx512f"))) double multiply_add_avx512(long times)
{
    return multiply_add<floats_16>(times);
}
__attribute__((target("avx2,fma"))) double multiply_add_avx2(long times)
{
    return multiply_add<floats_8>(times);
}
#endif

double repeat_multiply_add(long times)
{
#ifdef __x86_64__
    if (simd::active_instruction_set() == simd::instruction_set::avx512)
        return multiply_add_avx512(times);
    if (simd::active_instruction_set() == simd::instruction_set::avx2)
        return multiply_add_avx2(times);
#endif
    return multiply_add<floats_4>(times);
}

} // namespace

PYBIND11_MODULE(bare_kernels, module)
{
    module.def("moments", &repeat_moments);
    module.def("cherk", &repeat_cherk);
    module.def("multiply_add", &repeat_multiply_add);
    module.attr("instruction_set") = simd::name(simd::active_instruction_set());
    module.attr("blas_core") = openblas_get_corename();
}

} // namespace gr::subspace
