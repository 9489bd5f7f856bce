// SPDX-License-Identifier: GPL-3.0-or-later
#include "common/dense.h"
#include "receiver/noise_balance.h"
#include "receiver/rough_median.h"

#include <gnuradio/subspace/sensing/sense.h>
#include <gnuradio/subspace/simulation/scene.h>

#include <cppunit/extensions/HelperMacros.h>

namespace gr::subspace {

class receiver_test : public CppUnit::TestFixture
{
protected:
    //! The squared cosine between the two.
    static double likeness(const cvector& a, const cvector& b)
    {
        return std::norm(a.dot(b)) / (a.squaredNorm() * b.squaredNorm());
    }
};

CPPUNIT_TEST_FIXTURE(receiver_test, the_noise_of_an_exact_factor_model_is_found)
{
    const rvector noise = rvector::LinSpaced(8, -0.8, 0.8).array().exp();
    cmatrix factors(8, 3);
    for (int i = 0; i < 8; ++i)
        for (int j = 0; j < 3; ++j)
            factors(i, j) = std::polar(1.0 + (i + j) % 3, 0.7 * i * i * (j + 1));
    cmatrix covariance = factors * factors.adjoint();
    covariance.diagonal() += noise;
    const noise_balance fit = balance_noise(covariance, 1e6, 1.26, {});
    CPPUNIT_ASSERT_EQUAL(3, fit.factors);
    CPPUNIT_ASSERT(fit.plain && !fit.crowded);
    CPPUNIT_ASSERT_LESS(0.05, (fit.powers.array() / noise.array()).log().abs().maxCoeff());
    CPPUNIT_ASSERT(confirm_noise(covariance, 1e6, 1.26, fit.powers).plain);
    CPPUNIT_ASSERT(!confirm_noise(covariance, 1e6, 1.26, {}).plain);
}

CPPUNIT_TEST_FIXTURE(receiver_test, an_echo_comes_with_its_response_and_its_parents)
{
    const scene_settings settings = scenario("echo:200", 6, 2, 1, 25, 0);
    const sensed_window window = sense_window(scene(settings).generate(6144));
    const frame_statistics& heard = window.statistics;
    CPPUNIT_ASSERT_EQUAL(1, window.sensed.count);
    CPPUNIT_ASSERT_EQUAL(1, heard.echo_count);
    const auto& arrivals = settings.emitters[0].arrivals;
    CPPUNIT_ASSERT_GREATER(0.99, likeness(heard.echo_parents.col(0), arrivals[0].signature));
    CPPUNIT_ASSERT_GREATER(0.99, likeness(heard.ghosts.col(0), arrivals[1].signature));
    CPPUNIT_ASSERT_DOUBLES_EQUAL(25, 10 * std::log10(heard.ghosts.col(0).squaredNorm()), 0.5);
}

CPPUNIT_TEST_FIXTURE(receiver_test, a_covariance_is_sensed_like_its_samples)
{
    for (const int length : { 12, 40, 200 }) {
        const sample_matrix samples = scene(scenario("ideal", 16, 3, 1, 30, 0)).generate(length);
        const sensed_window direct = sense_window(samples);
        const sensed_window indirect = sense_covariance(direct.statistics.covariance, length - 1);
        CPPUNIT_ASSERT_EQUAL(3, direct.sensed.count);
        CPPUNIT_ASSERT_EQUAL(3, indirect.sensed.count);
        CPPUNIT_ASSERT(direct.statistics.noise.isApprox(indirect.statistics.noise, 0.01));
        CPPUNIT_ASSERT_DOUBLES_EQUAL(1, direct.statistics.noise.trace().real() / 16, 0.25);
    }
}

CPPUNIT_TEST_FIXTURE(receiver_test, the_rough_median_is_exact_on_its_picks)
{
    const auto shuffled = [](std::size_t i) { return static_cast<float>(i * 7 % 16); };
    CPPUNIT_ASSERT_EQUAL(7.F, rough_median<16>(16, shuffled));
    CPPUNIT_ASSERT_EQUAL(2.F, rough_median<16>(100, [](std::size_t /*i*/) { return 2.F; }));
}

CPPUNIT_TEST_FIXTURE(receiver_test, a_complement_is_orthonormal_and_at_right_angles)
{
    const cmatrix columns = cmatrix::Random(7, 3);
    const cmatrix others = complement(columns);
    CPPUNIT_ASSERT((others.adjoint() * others).isApprox(cmatrix::Identity(4, 4), 1e-12));
    CPPUNIT_ASSERT((others.adjoint() * columns).isZero(1e-12));
}

} // namespace gr::subspace
