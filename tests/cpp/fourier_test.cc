// SPDX-License-Identifier: GPL-3.0-or-later
#include "array/fourier.h"

#include <cppunit/extensions/HelperMacros.h>

#include <random>

namespace gr::subspace {

class fourier_test : public CppUnit::TestFixture
{
};

CPPUNIT_TEST_FIXTURE(fourier_test, whole_and_split_transforms_match_the_definition)
{
    std::mt19937 random(1);
    std::normal_distribution<float> normal;
    for (const int size : { 1024, 8192, 8200, 9216, 16384 })
        for (const int sign : { -1, 1 }) {
            aligned_samples x(size), spectrum(size);
            for (sample& value : x)
                value = { normal(random), normal(random) };
            fourier_plan(size, sign < 0 ? fourier_plan::forward
                                        : fourier_plan::backward)(x.data(), spectrum.data());
            for (int k = 1; k < size; k += size / 13) {
                cdouble sum = 0;
                for (int t = 0; t < size; ++t)
                    sum += cdouble(x[t]) * std::polar(1.0, sign * 2 * pi * k * t / size);
                CPPUNIT_ASSERT_LESS(2e-6 * std::sqrt(size), std::abs(cdouble(spectrum[k]) - sum));
            }
        }
}

} // namespace gr::subspace
