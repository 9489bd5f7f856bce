// SPDX-License-Identifier: GPL-3.0-or-later
#include "bearings/direction_finder.h"
#include "scenes.h"
#include "sparse/sbl_solver.h"

#include <Eigen/LU>
#include <cppunit/extensions/HelperMacros.h>

namespace gr::subspace {

class bearings_test : public CppUnit::TestFixture
{
    CPPUNIT_TEST_SUITE(bearings_test);
    CPPUNIT_TEST(the_likelihood_is_the_gaussians);
    CPPUNIT_TEST(a_refined_fit_is_at_a_peak_in_every_parameter);
    CPPUNIT_TEST(on_a_grid_it_agrees_with_the_dictionary_solver);
    CPPUNIT_TEST(slopes_match_finite_differences);
    CPPUNIT_TEST(the_sum_over_the_mismatch_matches_quadrature);
    CPPUNIT_TEST_SUITE_END();

    static constexpr int n = 10;
    static constexpr double epsilon = 1e-3;

    const antenna_array d_line = antenna_array::ula(n, 0.5);
    manifold d_array{ d_line, unknown, rvector::Ones(n), { { -90, 90 }, { 0, 0 } } };
    gaussians d_draw{ 1 };
    cmatrix d_others = 3 * d_draw(n, 2);

    cvector response(double azimuth_deg) const
    {
        cvector steering(n);
        d_array.response().steer(unit_direction(azimuth_deg, 0), steering.data());
        return steering;
    }

    cmatrix noise() const
    {
        return d_others * d_others.adjoint() + epsilon * cmatrix::Identity(n, n);
    }

    //! Paths at -20 and 30 degrees, the others' leaks, and white error.
    cmatrix targets(int count)
    {
        return response(-20) * (d_draw(1, count).array() * 0.1 + 1).matrix() +
               response(30) * (d_draw(1, count).array() * 0.1 + 0.5).matrix() +
               d_others * d_draw(2, count) + std::sqrt(epsilon) * d_draw(n, count);
    }

    double plain_likelihood(const atoms& paths, const cmatrix& v) const
    {
        cmatrix sigma = noise();
        for (const atom& path : paths) {
            const cvector a = response(direction_of(path.direction).azimuth_deg);
            sigma += path.gamma * a * a.adjoint();
        }
        return -static_cast<double>(v.cols()) * std::log(sigma.determinant().real()) -
               (v.adjoint() * sigma.inverse() * v).trace().real();
    }

    void the_likelihood_is_the_gaussians()
    {
        const cmatrix v = targets(3);
        const atoms paths{ { unit_direction(-21, 0), 2 }, { unit_direction(50, 0), 1e-4 } };
        path_fit fit;
        fit.pose(d_array, v, d_others, epsilon);
        fit.place(paths, epsilon);
        CPPUNIT_ASSERT_DOUBLES_EQUAL(plain_likelihood(paths, v), fit.log_likelihood(), 1e-6);
    }

    void a_refined_fit_is_at_a_peak_in_every_parameter()
    {
        const cmatrix v = targets(2);
        path_fit fit;
        fit.pose(d_array, v, d_others, epsilon);
        fit.place({ { unit_direction(-23, 0), 9 }, { unit_direction(33, 0), 0.01 } }, epsilon);
        fit.refine();
        const double peak = plain_likelihood(fit.paths(), v);
        for (const int k : { 0, 1 })
            for (const double side : { -1, 1 }) {
                atoms turned = fit.paths();
                atoms scaled = fit.paths();
                const double step = side * path_search::local_error(fit, k) / 4;
                turned[k].direction = d_array.moved(turned[k].direction, &step);
                scaled[k].gamma *= std::pow(1.5, side);
                CPPUNIT_ASSERT(plain_likelihood(turned, v) < peak);
                CPPUNIT_ASSERT(plain_likelihood(scaled, v) < peak);
            }
    }

    void on_a_grid_it_agrees_with_the_dictionary_solver()
    {
        constexpr double spacing_deg = 10;
        cmatrix dictionary(n, 17);
        for (int g = 0; g < dictionary.cols(); ++g)
            dictionary.col(g) = response(spacing_deg * (g - 8)) / std::sqrt(n);
        for (const int count : { 1, 1, 1, 4 }) {
            const cmatrix v = targets(count);
            snapshot_group group(v);
            sbl_solver solver(dictionary);
            solver.set_noise(noise(), 1);
            solver.start(group);
            solver.relax(group, 11);
            solver.optimise(group, 5, 1e-4);

            path_fit fit;
            bearing found;
            fit.pose(d_array, v, d_others, epsilon);
            path_search().run(fit, 4, found);
            std::vector<int> support;
            for (atom& path : found.paths) {
                const double place =
                    std::round(direction_of(path.direction).azimuth_deg / spacing_deg);
                path = { unit_direction(spacing_deg * place, 0), 1 };
                support.push_back(static_cast<int>(place) + 8);
            }
            fit.place(found.paths, epsilon);
            fit.refine(false);
            CPPUNIT_ASSERT_EQUAL(Eigen::Index{ 2 }, (group.gamma.array() > 0).count());
            CPPUNIT_ASSERT_EQUAL(std::size_t{ 2 }, support.size());
            for (const int k : { 0, 1 })
                CPPUNIT_ASSERT_DOUBLES_EQUAL(1, n * fit.paths()[k].gamma / group.gamma(support[k]),
                                             0.01);
        }
    }

    void slopes_match_finite_differences()
    {
        const antenna_array ideal(d_draw(6, 3).real(), length_unit::wavelengths);
        const rmatrix pilots = rvector::LinSpaced(8, 0, 315);
        cmatrix heard = 0.2 * d_draw(6, 8);
        for (int m = 0; m < 8; ++m)
            heard.col(m) += ideal.steering(pilots(m));
        for (const antenna_array& array : { ideal, ideal.with_measured(pilots, heard) }) {
            const manifold sphere(array, unknown, rvector::Ones(6), { { -180, 180 }, { -90, 90 } });
            const unit_vector unit = unit_direction(37, 21);
            for (const int angle : { 0, 1 }) {
                constexpr double step = 1e-5;
                const unit_vector tangent = sphere.tangent(unit, angle);
                cmatrix a(6, 4);
                sphere.response().steer(unit, &a(0, 0));
                sphere.response().steer((unit + step * tangent).normalized(), &a(0, 1));
                sphere.response().steer((unit - step * tangent).normalized(), &a(0, 2));
                sphere.response().slope(unit, &a(0, 0), tangent, &a(0, 3));
                cvector error = (a.col(1) - a.col(2)) / (2 * step) - a.col(3);
                error -= a.col(0) * a.col(0).dot(error) / 6.0;
                CPPUNIT_ASSERT(error.norm() < 1e-5 * a.col(3).norm());
            }
        }
    }

    void the_sum_over_the_mismatch_matches_quadrature()
    {
        const mismatch_prior prior{ 1e-5, 1 };
        for (const double freedom : { 0.5, 2.5, 40.0 })
            for (const double variance : { 1e-5, 2e-4, 1e-2, 0.4 }) {
                constexpr int points = 4000;
                const leftover left{ variance * freedom, freedom };
                double sum = std::log(prior.ideal_share) + left.log_likelihood(prior.sampling);
                for (int i = 0; i < points; ++i) {
                    const double m =
                        prior.least * std::pow(prior.most / prior.least, (i + 0.5) / points);
                    sum = log_sum(sum, std::log((1 - prior.ideal_share) / points) +
                                           left.log_likelihood(prior.sampling + m));
                }
                CPPUNIT_ASSERT_DOUBLES_EQUAL(sum, prior.given(left).log_evidence, 0.4);
            }
    }
};

CPPUNIT_TEST_SUITE_REGISTRATION(bearings_test);

} // namespace gr::subspace
