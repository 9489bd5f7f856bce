// SPDX-License-Identifier: GPL-3.0-or-later
#include "reference.h"
#include "simd/moments_kernels.h"

#include <cppunit/extensions/HelperMacros.h>

namespace gr::subspace::simd {

class moments_kernels_test : public CppUnit::TestFixture
{
protected:
    static void check(int n, std::size_t length, std::size_t offset, std::mt19937& random)
    {
        std::vector<std::vector<std::complex<float>>> x;
        std::vector<const float*> channels;
        for (int i = 0; i < n; ++i)
            channels.push_back(
                reals(x.emplace_back(gaussian_values<float>(offset + length, random))));
        auto dc = gaussian_values<float>(n, random);
        const bool with_dc = random() % 2 == 0;
        const auto value = [&](int i, std::size_t t) {
            return exact(x[i][t]) - (with_dc ? exact(dc[i]) : 0);
        };

        const auto count = static_cast<double>(length);
        std::vector<exact> mean(n);
        std::vector<exact> covariance(n * n);
        double fourth = 0;
        for (std::size_t t = offset; t < offset + length; ++t) {
            double energy = 0;
            for (int i = 0; i < n; ++i) {
                mean[i] += value(i, t) / count;
                energy += std::norm(value(i, t));
            }
            fourth += energy * energy / count;
        }
        for (std::size_t t = offset; t < offset + length; ++t)
            for (int k = 0; k < n * n; ++k)
                covariance[k] += (value(k % n, t) - mean[k % n]) *
                                 std::conj(value(k / n, t) - mean[k / n]) / count;

        for (const instruction_set set : runnable_sets()) {
            const auto& table = kernels<moments_kernels>(set);

            // Entries reach about 30, so these are some tens of roundings.
            for (const auto& [kernel, tolerance] :
                 { std::pair(table.fast, 2e-5), std::pair(table.precise, 1e-12) }) {
                std::vector<exact> got_mean(n);
                std::vector<exact> got(n * n);
                const double got_fourth =
                    kernel({ channels.data(), offset, length, n, reals(got_mean), reals(got),
                             with_dc ? reals(dc) : nullptr });
                CPPUNIT_ASSERT_DOUBLES_EQUAL(1, got_fourth / fourth, tolerance);
                for (int i = 0; i < n; ++i)
                    CPPUNIT_ASSERT_LESS(tolerance, std::abs(got_mean[i] - mean[i]));
                for (int k = 0; k < n * n; ++k)
                    CPPUNIT_ASSERT_LESS(tolerance, std::abs(got[k] - covariance[k]));
            }
        }
    }
};

CPPUNIT_TEST_FIXTURE(moments_kernels_test, match_a_plain_loop_at_odd_sizes_and_alignments)
{
    std::mt19937 random(1);
    for (const int n : { 1, 2, 3, 4, 5, 6, 7, 8, 9, 13, 17 })
        for (const std::size_t length : { 1, 3, 16, 17, 255, 321, 1031 })
            check(n, length, random() % 9, random);
    check(67, 1100, 1, random);
}

} // namespace gr::subspace::simd
