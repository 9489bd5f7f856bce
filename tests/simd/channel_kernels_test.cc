// SPDX-License-Identifier: GPL-3.0-or-later
#include "reference.h"
#include "simd/channel_kernels.h"
#include "simd/unpack_kernels.h"

#include <cppunit/extensions/HelperMacros.h>

#include <algorithm>

namespace gr::subspace::simd {

class channel_kernels_test : public CppUnit::TestFixture
{
protected:
    std::mt19937 d_random{ 7 };
};

CPPUNIT_TEST_FIXTURE(channel_kernels_test, the_filter_at_odd_sizes_and_spacings)
{
    const float taps[] = { 0.3F, -1, 0.5F };
    const float scale[] = { 0.6F, -0.8F };
    for (const instruction_set set : runnable_sets())
        for (const int count : { 1, 9, 131 })
            for (const int spacing : { 1, 2 }) {
                auto x = gaussian_values<float>(1 + count + 2 * spacing, d_random);
                std::vector<std::complex<float>> out(count);
                kernels<channel_kernels>(set).filter(reals(x) + 2, count, taps, 3, spacing, scale,
                                                     reals(out));
                for (int t = 0; t < count; ++t) {
                    exact sum = 0;
                    for (int k = 0; k < 3; ++k)
                        sum += exact(taps[k] * x[1 + t + k * spacing]);
                    CPPUNIT_ASSERT_LESS(2e-6, std::abs(exact(out[t]) - sum * exact(0.6, -0.8)));
                }
            }
}

CPPUNIT_TEST_FIXTURE(channel_kernels_test, a_link_is_measured_about_its_means)
{
    constexpr int count = 64;
    auto a = gaussian_values<float>(count + 1, d_random);
    auto b = gaussian_values<float>(count + 2, d_random);
    exact mean_a = 0, mean_b = 0, products[3];
    double power = 0;
    for (int t = 1; t <= count; ++t) {
        mean_a += exact(a[t]) / double{ count };
        mean_b += exact(b[t]) / double{ count };
    }
    for (int t = 1; t <= count; ++t) {
        power += std::norm(exact(a[t]) - mean_a);
        for (int lag = 0; lag < 3; ++lag)
            products[lag] += (exact(a[t]) - mean_a) * std::conj(exact(b[t + lag - 1]) - mean_b);
    }
    for (const instruction_set set : runnable_sets()) {
        const link_sums sums =
            kernels<channel_kernels>(set).correlate_link(reals(a) + 2, reals(b) + 2, count);
        CPPUNIT_ASSERT_DOUBLES_EQUAL(power, sums.power, 1e-4);
        CPPUNIT_ASSERT_DOUBLES_EQUAL(std::abs(products[1]), sums.aligned, 1e-4);
        CPPUNIT_ASSERT_DOUBLES_EQUAL(std::max(std::abs(products[0]), std::abs(products[2])),
                                     sums.one_off, 1e-4);
    }
}

CPPUNIT_TEST_FIXTURE(channel_kernels_test, strong_samples_are_limited_or_blanked)
{
    constexpr int count = 77;
    const float offset[] = { 0.5F, -0.25F };
    auto x = gaussian_values<float>(count, d_random);
    for (const instruction_set set : runnable_sets()) {
        const channel_kernels& table = kernels<channel_kernels>(set);
        std::vector<float> energies(count), gains(count);
        std::vector<std::complex<float>> out(count);
        table.add_energies(reals(x), count, offset, 2, energies.data());
        table.limiting_gains(energies.data(), count, 4, 16, gains.data());
        table.weigh(reals(x), count, offset, gains.data(), reals(out));
        for (int t = 0; t < count; ++t) {
            const exact centred = exact(x[t]) - exact(0.5, -0.25);
            const double size = std::abs(centred);
            const exact expected = size > 2 ? 0 : centred / std::max(size, 1.0);
            CPPUNIT_ASSERT_LESS(1e-6, std::abs(exact(out[t]) - expected));
        }
    }
}

CPPUNIT_TEST_FIXTURE(channel_kernels_test, the_lower_median)
{
    for (const instruction_set set : runnable_sets())
        for (const int count : { 16, 64 }) {
            auto x = gaussian_values<float>(count / 2, d_random);
            const float median = kernels<channel_kernels>(set).lower_median(reals(x), count);
            std::sort(reals(x), reals(x) + count);
            CPPUNIT_ASSERT_EQUAL(reals(x)[count / 2 - 1], median);
        }
}

CPPUNIT_TEST_FIXTURE(channel_kernels_test, big_endian_integers_are_dealt_to_their_channels)
{
    sample_format format;
    format.kind = 'i';
    format.bytes = 2;
    format.complex = format.big_endian = true;
    constexpr int count = 1003;
    for (const instruction_set set : runnable_sets())
        for (const int channels : { 1, 3, 8 }) {
            std::vector<unsigned char> bytes(1 + 4 * channels * count);
            for (unsigned char& byte : bytes)
                byte = d_random();
            std::vector<float> out(2 * channels * (count + 1));
            std::vector<float*> rows(channels);
            for (int c = 0; c < channels; ++c)
                rows[c] = &out[2 * c * (count + 1)];
            kernels<unpack_kernels>(set).unpack(format, &bytes[1], channels, count, rows.data(), 1);
            for (int i = 0; i < 2 * channels * count; ++i) {
                const double value =
                    256 * static_cast<signed char>(bytes[1 + 2 * i]) + bytes[2 + 2 * i];
                CPPUNIT_ASSERT_EQUAL(
                    value / 32768,
                    double{ rows[i / 2 % channels][2 * (1 + i / 2 / channels) + i % 2] });
            }
        }
}

} // namespace gr::subspace::simd
