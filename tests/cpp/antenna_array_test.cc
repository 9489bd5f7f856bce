// SPDX-License-Identifier: GPL-3.0-or-later
#include <gnuradio/subspace/array/antenna_array.h>

#include <cppunit/extensions/HelperMacros.h>

namespace gr::subspace {

class antenna_array_test : public CppUnit::TestFixture
{
};

CPPUNIT_TEST_FIXTURE(antenna_array_test, positive_azimuth_advances_the_phase_along_a_line)
{
    const cvector response = antenna_array::ula(4, 0.5).steering(30);
    CPPUNIT_ASSERT_DOUBLES_EQUAL(pi / 2, std::arg(response(1) / response(0)), 1e-12);
}

CPPUNIT_TEST_FIXTURE(antenna_array_test, a_circle_is_numbered_clockwise)
{
    const cvector response = antenna_array::uca(4, 0.25).steering(90);
    CPPUNIT_ASSERT_DOUBLES_EQUAL(pi / 2, std::arg(response(1)), 1e-12);
}

CPPUNIT_TEST_FIXTURE(antenna_array_test, steering_follows_the_carrier)
{
    const auto array = antenna_array::ula(2, 0.1, length_unit::metres, 1e9);
    CPPUNIT_ASSERT_DOUBLES_EQUAL(2 * pi * 0.1 * 5e8 / speed_of_light,
                                 std::arg(array.steering(90, 0, 5e8)(1)), 1e-12);
    CPPUNIT_ASSERT_THROW(antenna_array::ula(2, 0.1, length_unit::metres).steering(0),
                         std::invalid_argument);
}

} // namespace gr::subspace
