// SPDX-License-Identifier: GPL-3.0-or-later
#include "bands/filter_bank.h"
#include "common/windowed_sinc.h"

#include <cppunit/extensions/HelperMacros.h>

#include <random>

namespace gr::subspace {

class filter_bank_test : public CppUnit::TestFixture
{
protected:
    static sample_matrix noise(int channels, int length)
    {
        std::mt19937 bits(length);
        std::normal_distribution<float> part(0, std::sqrt(0.5F));
        return sample_matrix::NullaryExpr(channels, length,
                                          [&] { return sample(part(bits), part(bits)); });
    }

    static sample_matrix tone(double frequency, int length)
    {
        return sample_matrix::NullaryExpr(1, length, [=](Eigen::Index t) {
            return sample(std::polar(1.0, 2 * pi * frequency * static_cast<double>(t)));
        });
    }

    static std::vector<sample_matrix> spectra_of(const sample_matrix& x, int bins, int chunk)
    {
        std::vector<sample_matrix> spectra;
        const auto keep = [&](const sample_view& spectrum) { spectra.emplace_back(spectrum); };
        analysis_bank bank(static_cast<int>(x.rows()), bins);
        for (int at = 0; at < x.cols(); at += chunk) {
            std::vector<const sample*> rows(x.rows());
            for (int i = 0; i < x.rows(); ++i)
                rows[i] = &x(i, at);
            bank.push(rows.data(), std::min<std::size_t>(chunk, x.cols() - at), keep);
        }
        bank.finish(keep);
        return spectra;
    }

    static Eigen::RowVectorXcf samples_of(const std::vector<sample_matrix>& spectra, int channel)
    {
        constexpr int delay = synthesis_bank::delay_hops;
        synthesis_bank bank(static_cast<int>(spectra[0].cols()));
        const auto count = static_cast<int>(spectra.size());
        Eigen::RowVectorXcf y((count + delay) * bank.hop());
        for (int m = 0; m < count + delay; ++m)
            bank.push(m < count ? &spectra[m](channel, 0) : nullptr, &y[m * bank.hop()]);
        return y.tail((count - 1) * bank.hop());
    }
};

CPPUNIT_TEST_FIXTURE(filter_bank_test, the_inverse_returns_every_sample)
{
    for (const int bins : { 8, 64, 1024 })
        for (const int length : { 1, 5 * bins, 9 * bins + 3 }) {
            const sample_matrix x = noise(2, length);
            const auto y = samples_of(spectra_of(x, bins, 37), 1);
            CPPUNIT_ASSERT(y.size() >= length);
            CPPUNIT_ASSERT((y.head(length) - x.row(1)).cwiseAbs().maxCoeff() < 1e-5);
        }
}

CPPUNIT_TEST_FIXTURE(filter_bank_test, chunks_do_not_matter)
{
    const sample_matrix x = noise(3, 3001);
    CPPUNIT_ASSERT(spectra_of(x, 64, 1) == spectra_of(x, 64, 4000));
}

CPPUNIT_TEST_FIXTURE(filter_bank_test, white_noise_keeps_its_power)
{
    const auto spectra = spectra_of(noise(1, 64000), 64, 64000);
    double power = 0;
    for (const sample_matrix& spectrum : spectra)
        power += spectrum.squaredNorm() / 64;
    CPPUNIT_ASSERT_DOUBLES_EQUAL(1, power / 2000, 0.02);
}

CPPUNIT_TEST_FIXTURE(filter_bank_test, a_tone_is_85_db_down_two_bins_away)
{
    for (const double place : { 170.0, 170.2, 170.5 }) {
        const sample_matrix spectrum = spectra_of(tone((place - 128) / 256, 2048), 256, 2048)[8];
        for (int bin = 0; bin < 256; ++bin)
            if (std::abs(bin - place) >= 2)
                CPPUNIT_ASSERT(std::norm(spectrum(0, bin) / spectrum(0, 170)) < std::pow(10, -8.5));
    }
}

CPPUNIT_TEST_FIXTURE(filter_bank_test, a_smaller_inverse_tunes_and_decimates)
{
    constexpr int centre = 171;
    auto spectra = spectra_of(tone((centre + 3.3 - 128) / 256, 8192), 256, 8192);
    int m = analysis_bank::first_spectrum;
    for (sample_matrix& spectrum : spectra) {
        const float sign = m++ * (centre - 128) % 2 == 0 ? 1 : -1;
        spectrum = sample_matrix(spectrum.middleCols(centre - 8, 16) * sign * 0.25F);
    }
    const auto error = (samples_of(spectra, 0).head(512) - tone(3.3 / 16, 512)).eval();
    CPPUNIT_ASSERT(error.middleCols(64, 384).cwiseAbs().maxCoeff() < 1e-3);
}

CPPUNIT_TEST_FIXTURE(filter_bank_test, the_windowed_sinc_passes_delays_and_stops)
{
    const std::vector<float> taps = windowed_sinc(101, 0.4, kaiser_beta_for(80), 0.3);
    const auto response = [&](double frequency) {
        cdouble sum = 0;
        for (int k = 0; k < 101; ++k)
            sum += std::polar(1.0, -2 * pi * frequency * (k - 50.3)) * static_cast<double>(taps[k]);
        return sum;
    };
    for (int step = 0; step <= 17; ++step) {
        CPPUNIT_ASSERT(std::abs(response(0.01 * step) - 1.0) < 2e-4);
        CPPUNIT_ASSERT(std::abs(response(0.23 + 0.015 * step)) < 2e-4);
    }
}

} // namespace gr::subspace
