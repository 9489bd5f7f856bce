// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Stands in for CppUnit in the cross build, where the cross compiler is all there is.

#include <cmath>
#include <cstdio>
#include <cstdlib>

namespace CppUnit {

struct TestFixture {
};

inline void check(bool holds, const char* file, int line)
{
    if (!holds) {
        std::printf("%s:%d: failed\n", file, line);
        std::exit(1);
    }
}

} // namespace CppUnit

#define CPPUNIT_ASSERT(holds) CppUnit::check(holds, __FILE__, __LINE__)
#define CPPUNIT_ASSERT_EQUAL(expected, actual) CPPUNIT_ASSERT((expected) == (actual))
#define CPPUNIT_ASSERT_LESS(bound, actual) CPPUNIT_ASSERT((actual) < (bound))
#define CPPUNIT_ASSERT_DOUBLES_EQUAL(expected, actual, tolerance)                                  \
    CPPUNIT_ASSERT(std::abs((expected) - (actual)) <= (tolerance))

// Each test runs as the program starts.
#define CPPUNIT_TEST_FIXTURE(fixture, name)                                                        \
    struct name : fixture {                                                                        \
        void run();                                                                                \
    };                                                                                             \
    const int name##_done = (name().run(), std::puts("passed " #name));                            \
    void name::run()
