// SPDX-License-Identifier: GPL-3.0-or-later
#include "receiver/dimension_test.h"

#include <gnuradio/subspace/sensing/projector_average.h>
#include <gnuradio/subspace/sensing/sense.h>
#include <gnuradio/subspace/simulation/scene.h>

#include <cppunit/extensions/HelperMacros.h>

namespace gr::subspace {

class sensing_test : public CppUnit::TestFixture
{
protected:
    static sample_matrix samples_of(const std::string& name, int channels, int sources, int length)
    {
        return scene(scenario(name, channels, sources, 1, 15, 0)).generate(length);
    }
};

CPPUNIT_TEST_FIXTURE(sensing_test, bounds_match_the_tracy_widom_formula)
{
    const auto test = dimension_test::tracy_widom(4, 255, -0.5969, 1);
    CPPUNIT_ASSERT_DOUBLES_EQUAL(1.3344, test.bound(0), 1e-4);
    CPPUNIT_ASSERT_DOUBLES_EQUAL(1.3211, test.bound(1), 1e-4);
    CPPUNIT_ASSERT_DOUBLES_EQUAL(1.3482, test.bound(2), 1e-4);
}

// Twice the square of this edge is chi-squared with 3 degrees of freedom.
CPPUNIT_TEST_FIXTURE(sensing_test, the_noise_edge_of_two_channels_has_a_closed_form)
{
    CPPUNIT_ASSERT_DOUBLES_EQUAL(std::sqrt(11.345 / 2), noise_edges(2, 1e-2)[2], 0.03);
    CPPUNIT_ASSERT_DOUBLES_EQUAL(std::sqrt(30.665 / 2), noise_edges(2, 1e-6)[2], 0.03);
}

CPPUNIT_TEST_FIXTURE(sensing_test, faulty_receivers_are_counted_right)
{
    for (const char* name : { "all", "skew", "imp:16", "col:16", "dead", "range", "slip:200" })
        for (const decision& result : sense(samples_of(name, 7, 2, 3 * 7168)))
            CPPUNIT_ASSERT_EQUAL_MESSAGE(name, 2, result.count);
}

CPPUNIT_TEST_FIXTURE(sensing_test, threads_give_identical_bits)
{
    const sample_matrix samples = samples_of("skew", 6, 2, 60001);
    for (const int bands : { 1, 5 }) {
        sensing_settings settings;
        settings.bands = bands;
        const std::vector<decision> alone = sense(samples, settings);
        settings.threads = 3;
        const std::vector<decision> shared = sense(samples, settings);
        CPPUNIT_ASSERT_EQUAL(alone.size(), shared.size());
        for (std::size_t k = 0; k < alone.size(); ++k)
            CPPUNIT_ASSERT(alone[k].basis == shared[k].basis);
    }
}

CPPUNIT_TEST_FIXTURE(sensing_test, the_noise_of_a_window_holds_its_ghosts)
{
    const frame_statistics window = sense_window(samples_of("skew", 8, 1, 8192)).statistics;
    const cmatrix signal = window.covariance - window.noise;
    // Only a matrix of rank one has a norm as large as its trace.
    CPPUNIT_ASSERT_DOUBLES_EQUAL(1, signal.norm() / signal.trace().real(), 1e-3);
    CPPUNIT_ASSERT_GREATER(20.0, window.noise.trace().real());
}

CPPUNIT_TEST_FIXTURE(sensing_test, a_sliding_average_does_not_drift)
{
    sensing_settings settings;
    settings.average = averaging::sliding;
    cmatrix latest;
    projector_average average(3, settings,
                              [&](const mean_projector& mean) { latest = mean.projector; });
    frame_subspace frame(3);
    frame.dimension = 1;
    for (int k = 0; k < 100000; ++k) {
        frame.basis.col(0) =
            Eigen::Vector3cd(1, std::polar(0.7, 1.0 * k), 1e-3 * (k % 97)).normalized();
        average.add(frame);
    }
    frame.dimension = 0;
    for (int k = 0; k < 32; ++k)
        average.add(frame);
    CPPUNIT_ASSERT(latest.isZero(0));
}

} // namespace gr::subspace
