// SPDX-License-Identifier: GPL-3.0-or-later
#include "reference.h"
#include "simd/listening_kernels.h"

#include <cppunit/extensions/HelperMacros.h>

namespace gr::subspace::simd {

class listening_kernels_test : public CppUnit::TestFixture
{
};

CPPUNIT_TEST_FIXTURE(listening_kernels_test, decimate_at_odd_steps_and_counts)
{
    std::mt19937 random(1);
    for (const instruction_set set : runnable_sets())
        for (const int count : { 1, 5, 8, 19 }) {
            constexpr int length = 3 * tap_group, step = 7;
            auto in = gaussian_values<float>(count * step + length, random);
            const auto shape = gaussian_values<float>(length, random);
            std::vector<float> taps(4 * length);
            for (int t = 0; t < 2 * length; ++t) {
                taps[t] = shape[t / 2].real();
                taps[2 * length + t] = shape[t / 2].imag();
            }
            std::vector<std::complex<float>> out(count);
            kernels<listening_kernels>(set).decimate(reals(in) + 2, step, taps.data(), length,
                                                     count, reals(out));
            for (int k = 0; k < count; ++k) {
                exact error = out[k];
                for (int t = 0; t < length; ++t)
                    error -= exact(shape[t]) * exact(in[1 + k * step + t]);
                CPPUNIT_ASSERT_LESS(1e-5, std::abs(error));
            }
        }
}

CPPUNIT_TEST_FIXTURE(listening_kernels_test, bins_are_correlated_and_combined)
{
    std::mt19937 random(2);
    for (const instruction_set set : runnable_sets())
        for (int n = 1; n < 10; ++n) {
            constexpr int bins = 2 * tap_group, stride = bins + 3, spectra = 5;
            auto x = gaussian_values<float>(spectra * n * stride, random);
            auto weights = gaussian_values<float>(n * bins, random);
            std::vector<std::complex<float>> sums(n * (n + 1) / 2 * bins), out(bins);
            const spectra_job job{ reals(x), 2 * stride, spectra, n, bins };
            kernels<listening_kernels>(set).correlate_bins(job, reals(sums));
            kernels<listening_kernels>(set).combine_bins(job, reals(weights), reals(out));
            for (int b = 0; b < bins; ++b) {
                const auto at = [&](int m, int c) { return exact(x[(m * n + c) * stride + b]); };
                exact beam_error = out[b];
                for (int i = 0, pair = 0; i < n; ++i) {
                    beam_error -= std::conj(exact(weights[i * bins + b])) * at(0, i);
                    for (int j = 0; j <= i; ++j) {
                        exact error = sums[pair++ * bins + b];
                        for (int m = 0; m < spectra; ++m)
                            error -= at(m, i) * std::conj(at(m, j));
                        CPPUNIT_ASSERT_LESS(1e-5, std::abs(error));
                    }
                }
                CPPUNIT_ASSERT_LESS(1e-5, std::abs(beam_error));
            }
        }
}

} // namespace gr::subspace::simd
