// SPDX-License-Identifier: GPL-3.0-or-later
#include "reference.h"
#include "simd/polyphase_kernels.h"
#include "simd/waveform_kernels.h"

#include <cppunit/extensions/HelperMacros.h>

namespace gr::subspace::simd {

class waveform_kernels_test : public CppUnit::TestFixture
{
};

CPPUNIT_TEST_FIXTURE(waveform_kernels_test, correlate_at_odd_sizes_and_alignments)
{
    std::mt19937 random(4);
    for (const instruction_set set : runnable_sets()) {
        const auto& table = kernels<waveform_kernels>(set);
        for (const int length : { 1, 7, 32, 33, 101, 1000 }) {
            const int lags = 5 + length % 9;
            const int step = 1 + length % 4;
            auto a = gaussian_values<float>(length + lags * step, random);
            auto b = gaussian_values<float>(length + 3, random);
            std::vector<exact> product(lags);
            table.correlate(reals(a) + 2, step, lags, reals(b) + 6, length, reals(product));
            for (int t = 0; t < length; ++t)
                for (int k = 0; k < lags; ++k)
                    product[k] -= exact(a[t + 1 + k * step]) * std::conj(exact(b[t + 3]));
            for (const exact error : product)
                CPPUNIT_ASSERT_LESS(1e-6 * length, std::abs(error));
        }
    }
}

CPPUNIT_TEST_FIXTURE(waveform_kernels_test, the_gram_matrix_is_added_to_the_lower_triangle)
{
    std::mt19937 random(5);
    for (const instruction_set set : runnable_sets()) {
        for (int n = 1; n < 14; ++n) {
            const int columns = 1 + n / 2;
            auto b = gaussian_values<double>(n * columns, random);
            auto expected = gaussian_values<double>(n * n, random);
            auto sum = expected;
            kernels<waveform_kernels>(set).add_gram(reals(b), n, columns, -0.5, reals(sum));
            for (int j = 0; j < n; ++j) {
                for (int i = j; i < n; ++i) {
                    for (int k = 0; k < columns; ++k)
                        expected[i + n * j] -= 0.5 * b[i + n * k] * std::conj(b[j + n * k]);
                    CPPUNIT_ASSERT_LESS(1e-13, std::abs(sum[i + n * j] - expected[i + n * j]));
                }
            }
        }
    }
}

CPPUNIT_TEST_FIXTURE(waveform_kernels_test, polyphase_branches_match_a_plain_loop)
{
    std::mt19937 random(6);
    for (const instruction_set set : runnable_sets()) {
        for (const int width : { 4, 6, 16, 34 }) {
            const int stride = (width + polyphase_slack - 1) / polyphase_slack * polyphase_slack;
            auto in = gaussian_values<float>((polyphase_taps + polyphase_rows) * stride, random);
            auto taps = gaussian_values<float>(polyphase_taps * stride / 2, random);
            std::vector<float> out(polyphase_rows * stride);
            kernels<polyphase_kernels>(set).filter(reals(in) + 2, reals(taps), width, stride,
                                                   out.data());
            for (int m = 0; m < polyphase_rows; ++m) {
                for (int c = 0; c < width; ++c) {
                    double expected = 0;
                    for (int p = 0; p < polyphase_taps; ++p)
                        expected += double{ reals(taps)[p * stride + c] } *
                                    reals(in)[2 + (m + p) * width + c];
                    CPPUNIT_ASSERT_DOUBLES_EQUAL(expected, out[m * stride + c], 1e-5);
                }
            }
        }
    }
}

} // namespace gr::subspace::simd
