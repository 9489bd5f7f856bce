// SPDX-License-Identifier: GPL-3.0-or-later
#include "counting/frame_stream.h"
#include <gnuradio/subspace/array/slip_finder.h>
#include <gnuradio/subspace/sensing/order_fitting.h>
#include <gnuradio/subspace/sensing/projector_average.h>
#include <gnuradio/subspace/simulation/scene.h>

#include <cppunit/extensions/HelperMacros.h>

// The sanitizers bring a malloc of their own.
#if defined(__GLIBC__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)

thread_local long allocations = 0;

extern "C" void* __libc_malloc(std::size_t bytes);
extern "C" void* malloc(std::size_t bytes) noexcept
{
    ++allocations;
    return __libc_malloc(bytes);
}

namespace gr::subspace {

class allocation_test : public CppUnit::TestFixture
{
};

CPPUNIT_TEST_FIXTURE(allocation_test, a_steady_scene_allocates_nothing_from_samples_to_decisions)
{
    for (const int bands : { 1, 4 }) {
        constexpr int n = 5;
        sensing_settings settings;
        settings.bands = bands;
        int counted = 0;
        std::vector<order_fitter> fitters;
        std::vector<projector_average> averages;
        for (int band = 0; band < bands; ++band) {
            fitters.emplace_back(n);
            averages.emplace_back(n, settings, [&](const mean_projector& mean) {
                counted += fitters[mean.span.band].decide(mean).count == 2;
            });
        }
        frame_stream stream(n, settings, [&](const frame_subspace& frame, const frame_statistics*) {
            averages[frame.span.band].add(frame);
        });
        stream.want_statistics(false);
        slip_finder slips(n);
        const sample_matrix samples =
            scene(scenario("gain:2,dc", n, 2, 1, 15)).generate(stream.window_span() + 77);
        const std::vector<const sample*> rows = row_pointers(samples);

        // The receiver's model is fitted again after 4 windows and then after 64, which allocates.
        long before = 0;
        for (int window = 0; window < 60; ++window) {
            before = window == 10 ? allocations : before;
            slips.update(rows.data(), samples.cols());
            stream.push(rows.data(), 0, samples.cols());
        }
        const long during = allocations - before;
        CPPUNIT_ASSERT_GREATER(0L, before);
        CPPUNIT_ASSERT_EQUAL(0L, during);
        CPPUNIT_ASSERT_EQUAL(60 * bands, counted);
    }
}

} // namespace gr::subspace

#endif
