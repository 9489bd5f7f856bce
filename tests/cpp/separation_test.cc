// SPDX-License-Identifier: GPL-3.0-or-later
#include "scenes.h"
#include "separation/separation.h"
#include "separation/training.h"
#include "tracking/tracker.h"
#include "waveforms/waveform_separator.h"

#include <cppunit/extensions/HelperMacros.h>

namespace gr::subspace {

class separation_test : public CppUnit::TestFixture
{
    CPPUNIT_TEST_SUITE(separation_test);
    CPPUNIT_TEST(matrices_with_one_basis_become_diagonal);
    CPPUNIT_TEST(constant_envelopes_come_apart_and_white_gaussians_say_that_they_do_not);
    CPPUNIT_TEST(the_geometry_finds_the_signatures_in_an_exact_covariance);
    CPPUNIT_TEST(a_track_keeps_its_id_port_and_phase);
    CPPUNIT_TEST(evidence_adds_over_emitters_but_not_over_windows);
    CPPUNIT_TEST_SUITE_END();

    gaussians d_draw{ 2 };

    static double best_likeness(const cvector& wanted, const cmatrix& found)
    {
        double best = 0;
        for (Eigen::Index j = 0; j < found.cols(); ++j)
            best = std::max(best, likeness(wanted, found.col(j)));
        return best;
    }

    void matrices_with_one_basis_become_diagonal()
    {
        cmatrix basis = d_draw(5, 5);
        for (int j = 0; j < 5; ++j)
            orthonormalise(basis, j);
        matrix_stack stack;
        stack.resize(3, 5);
        for (int m = 0; m < 3; ++m)
            stack.matrix(m) = cmatrix(basis * cvector(d_draw(5)).asDiagonal() * basis.adjoint());
        cmatrix found;
        diagonalise_jointly(stack, found, 1e-7);
        for (int j = 0; j < 5; ++j)
            CPPUNIT_ASSERT_DOUBLES_EQUAL(1, best_likeness(basis.col(j), found), 1e-10);
    }

    void constant_envelopes_come_apart_and_white_gaussians_say_that_they_do_not()
    {
        const cmatrix mixing = 20 * d_draw(3, 3);
        const cmatrix gaussian = d_draw(3, 4000);
        const cmatrix flat = gaussian.array() / gaussian.array().abs();
        waveform_separator separator;
        separator.run((mixing * flat + d_draw(3, 4000)).cast<sample>(), 3);
        for (int j = 0; j < 3; ++j)
            CPPUNIT_ASSERT_DOUBLES_EQUAL(1, best_likeness(mixing.col(j), separator.signatures()),
                                         1e-4);
        CPPUNIT_ASSERT(separator.doubts().maxCoeff() < 1e-3);

        separator.run((mixing * gaussian + d_draw(3, 4000)).cast<sample>(), 3);
        CPPUNIT_ASSERT_EQUAL(1.0, separator.doubts().minCoeff());
    }

    void the_geometry_finds_the_signatures_in_an_exact_covariance()
    {
        const antenna_array line = antenna_array::ula(8, 0.5);
        cmatrix truth(8, 3);
        truth << 2 * line.steering(-31), 3 * line.steering(12) + 2 * line.steering(47),
            99 * d_draw(8);
        noise_model model(8);
        model.sensed.count = 3;
        model.heard.snapshots = 1e6;
        model.heard.noise.setIdentity();
        model.heard.covariance = truth * truth.adjoint() + model.heard.noise;
        noise_estimator().complete(model);
        manifold array(line, unknown, rvector::Ones(8), {});
        separation separator;
        for (int window = 0; window < 2; ++window) { // the second follows the first
            cmatrix found(8, 3);
            int j = 0;
            for (const resolved_emitter& emitter : separator.run(model, &array))
                found.col(j++) = emitter.signature;
            for (j = 0; j < 3; ++j)
                CPPUNIT_ASSERT_DOUBLES_EQUAL(1, best_likeness(truth.col(j), found), 1e-5);
        }
    }

    resolved_emitter some_emitter()
    {
        resolved_emitter emitter;
        emitter.weights = emitter.signature = d_draw(16);
        emitter.calibration.paths = 1;
        emitter.calibration.evenness = 10;
        emitter.calibration.heard = true;
        return emitter;
    }

    void a_track_keeps_its_id_port_and_phase()
    {
        resolved_emitter first = some_emitter();
        resolved_emitter second = some_emitter();
        tracker tracks(2, 1, 1);
        tracks.update({ &first, &second }, nullptr);
        const cvector before = first.signature;
        CPPUNIT_ASSERT_EQUAL(1, tracks.update({ &second }, nullptr)[0].port);
        first.weights = first.signature *= cdouble(0, 1);
        const auto& identities = tracks.update({ &second, &first }, nullptr);
        CPPUNIT_ASSERT(identities[0].id == 2 && identities[1].id == 1 && identities[1].port == 0);
        CPPUNIT_ASSERT(first.signature.isApprox(before));
    }

    void evidence_adds_over_emitters_but_not_over_windows()
    {
        resolved_emitter first = some_emitter();
        resolved_emitter second = some_emitter();
        tracker tracks(0, 1, 1);
        for (int window = 0; window < 5; ++window)
            tracks.update({ &first }, nullptr);
        CPPUNIT_ASSERT_DOUBLES_EQUAL(-9, tracks.calibration_nats(), 0.01);
        tracks.update({ &first, &second }, nullptr);
        CPPUNIT_ASSERT_DOUBLES_EQUAL(-18, tracks.calibration_nats(), 0.01);
    }
};

CPPUNIT_TEST_SUITE_REGISTRATION(separation_test);

} // namespace gr::subspace
