// SPDX-License-Identifier: GPL-3.0-or-later
#include "simd/dispatch.h"
#include "simd/scene_kernels.h"
#include "simulation/signals.h"

#include <cppunit/extensions/HelperMacros.h>

#include <numeric>

namespace gr::subspace {

class scene_kernels_test : public CppUnit::TestFixture
{
protected:
    //! Calls `check(kernels, in, out, count)` for every instruction set, on unaligned noise.
    template <class Check>
    static void for_each_case(Check check)
    {
        simulation::random_source random(1);
        for (int set = 0; set <= static_cast<int>(simd::widest_instruction_set()); ++set)
            for (const std::size_t count : { 1, 7, 33, 131 }) {
                std::vector<sample> in(count + 10);
                std::vector<sample> out(count + 2);
                random.fill_gaussian(in.data(), in.size());
                check(simd::kernels<simd::scene_kernels>(static_cast<simd::instruction_set>(set)),
                      in.data() + 1, out.data() + 1, count);
                CPPUNIT_ASSERT(out.front() == sample(0) && out.back() == sample(0));
            }
    }

    static float* rails(sample* samples) { return reinterpret_cast<float*>(samples); }
};

CPPUNIT_TEST_FIXTURE(scene_kernels_test, add_scaled_accumulates_products)
{
    for_each_case([](const auto& kernels, sample* in, sample* out, std::size_t count) {
        std::fill_n(out, count, sample(1));
        kernels.add_scaled(rails(in), 2, -3, rails(out), count);
        for (std::size_t t = 0; t < count; ++t)
            CPPUNIT_ASSERT(std::abs(cdouble(out[t]) - 1.0 - cdouble(2, -3) * cdouble(in[t])) <
                           1e-5);
    });
}

CPPUNIT_TEST_FIXTURE(scene_kernels_test, correlate_slides_the_taps)
{
    for_each_case([](const auto& kernels, sample* in, sample* out, std::size_t count) {
        const std::vector<float> taps{ 0.5, -1, 2, 0.25, 3 };
        kernels.correlate(rails(in), taps.data(), taps.size(), rails(out), count);
        for (std::size_t t = 0; t < count; ++t) {
            cdouble expected = 0;
            for (std::size_t k = 0; k < taps.size(); ++k)
                expected += static_cast<double>(taps[k]) * cdouble(in[t + k]);
            CPPUNIT_ASSERT(std::abs(cdouble(out[t]) - expected) < 1e-5);
        }
    });
}

CPPUNIT_TEST_FIXTURE(scene_kernels_test, every_instruction_set_draws_the_same_noise)
{
    for_each_case([](const auto& kernels, sample* in, sample* out, std::size_t count) {
        simd::noise_state state{};
        for (auto& row : state.words)
            std::iota(std::begin(row), std::end(row), 0x9e3779b9U);
        simd::noise_state twin = state;
        kernels.gaussian(state, 2, rails(out), count);
        simd::kernels<simd::scene_kernels>(simd::instruction_set::baseline)
            .gaussian(twin, 1, rails(in), count);
        for (std::size_t t = 0; t < count; ++t)
            CPPUNIT_ASSERT(std::abs(out[t] - 2.F * in[t]) < 1e-4 && std::abs(out[t]) > 0);
    });
}

} // namespace gr::subspace
