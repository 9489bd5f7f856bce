// SPDX-License-Identifier: GPL-3.0-or-later
#include "receiver/excerpt.h"

#include <cppunit/extensions/HelperMacros.h>

namespace gr::subspace {

class excerpt_test : public CppUnit::TestFixture
{
};

CPPUNIT_TEST_FIXTURE(excerpt_test, lag_products_take_zeros_beyond_the_ends)
{
    for (const int length : { 3, 20, 301 }) {
        const sample_matrix rows = sample_matrix::Random(2, length);
        for (const auto& [first, last] : { std::pair(-12, 12), std::pair(0, 6) }) {
            const cvector products = lag_products(rows.row(0), rows.row(1), first, last);
            for (int lag = first; lag <= last; ++lag) {
                cdouble mean = 0;
                for (int t = std::max(-lag, 0); t < std::min(length, length - lag); ++t)
                    mean += cdouble(rows(0, t + lag) * std::conj(rows(1, t))) / (1.0 * length);
                CPPUNIT_ASSERT_LESS(1e-6, std::abs(products(lag - first) - mean));
                CPPUNIT_ASSERT_LESS(1e-6, std::abs(lagged_covariance(rows, lag)(0, 1) - mean));
            }
        }
    }
}

} // namespace gr::subspace
