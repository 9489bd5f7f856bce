// SPDX-License-Identifier: GPL-3.0-or-later
#include "reference.h"
#include "simd/recovery_kernels.h"

#include <cppunit/extensions/HelperMacros.h>

namespace gr::subspace::simd {

class recovery_kernels_test : public CppUnit::TestFixture
{
protected:
    std::mt19937 d_random{ 6 };
};

CPPUNIT_TEST_FIXTURE(recovery_kernels_test, products_of_odd_shapes_plain_and_adjoint)
{
    for (const instruction_set set : runnable_sets())
        for (const int rows : { 1, 3, 8, 15 })
            for (const int depth : { 1, 70 })
                for (const bool adjoint : { false, true }) {
                    constexpr int columns = 7;
                    const int step = rows + 1;
                    auto a = gaussian_values<double>(step * depth, d_random);
                    auto b = gaussian_values<double>(depth * columns, d_random);
                    auto c = gaussian_values<double>(step * columns, d_random);
                    auto expected = c;
                    const strided_matrix right{ reals(b), adjoint ? columns : 1,
                                                adjoint ? 1 : depth, adjoint };
                    kernels<recovery_kernels>(set).multiply_add(
                        rows, columns, depth, -2, reals(a) + 2, step, right, reals(c) + 2, step);
                    for (int i = 1; i <= rows; ++i)
                        for (int j = 0; j < columns; ++j)
                            for (int k = 0; k < depth; ++k)
                                expected[i + step * j] -=
                                    2.0 * a[i + step * k] *
                                    (adjoint ? std::conj(b[j + columns * k]) : b[k + depth * j]);
                    for (std::size_t i = 0; i < c.size(); ++i)
                        CPPUNIT_ASSERT_LESS(1e-12, std::abs(c[i] - expected[i]));
                }
}

CPPUNIT_TEST_FIXTURE(recovery_kernels_test, steering_vectors_and_their_scan)
{
    constexpr int directions = 2 * steering_block;
    for (const instruction_set set : runnable_sets())
        for (const int n : { 1, 5, 8, 19 }) {
            const auto& table = kernels<recovery_kernels>(set);
            std::uniform_real_distribution<double> uniform(-1, 1);
            std::vector<double> phases(3 * n), gains(n);
            std::vector<float> units(3 * directions), entries(2 * directions * n),
                energy(directions);
            for (double& phase : phases)
                phase = 30 * uniform(d_random);
            for (double& gain : gains)
                gain = uniform(d_random);
            for (float& coordinate : units)
                coordinate = static_cast<float>(uniform(d_random));
            auto vectors = gaussian_values<float>(2 * n, d_random);
            table.fill_table(units.data(), 2, phases.data(), gains.data(), n, entries.data());
            table.steered_energy(entries.data(), 2, n, reals(vectors), 2, energy.data());

            for (int g = 0; g < directions; ++g) {
                const float* x =
                    &units[g / steering_block * 3 * steering_block + g % steering_block];
                const double unit[] = { x[0], x[steering_block], x[2 * steering_block] };
                std::vector<exact> response(n);
                table.steer(unit, phases.data(), gains.data(), n, reals(response));
                exact matches[2];
                for (int i = 0; i < n; ++i) {
                    const exact expected =
                        gains[i] * std::polar(1.0, phases[i] * unit[0] + phases[i + n] * unit[1] +
                                                       phases[i + 2 * n] * unit[2]);
                    CPPUNIT_ASSERT_LESS(1e-13, std::abs(response[i] - expected));
                    for (int v = 0; v < 2; ++v)
                        matches[v] += std::conj(exact(vectors[i + v * n])) * expected;
                }
                CPPUNIT_ASSERT_DOUBLES_EQUAL(std::norm(matches[0]) + std::norm(matches[1]),
                                             energy[g], 1e-4 * n);
            }
        }
}

CPPUNIT_TEST_FIXTURE(recovery_kernels_test, parts_are_removed_in_turn)
{
    for (const instruction_set set : runnable_sets())
        for (const int rows : { 1, 2, 7, 16 }) {
            auto basis = gaussian_values<double>(3 * (rows + 1), d_random);
            auto vector = gaussian_values<double>(rows, d_random);
            auto expected = vector;
            std::vector<exact> parts(3);
            kernels<recovery_kernels>(set).remove_parts(reals(vector), reals(basis), rows + 1, 3,
                                                        rows, reals(parts));
            for (int k = 0; k < 3; ++k) {
                exact part = 0;
                for (int i = 0; i < rows; ++i)
                    part += std::conj(basis[i + k * (rows + 1)]) * expected[i];
                for (int i = 0; i < rows; ++i)
                    expected[i] -= part * basis[i + k * (rows + 1)];
                CPPUNIT_ASSERT_LESS(1e-11, std::abs(parts[k] - part));
            }
            for (int i = 0; i < rows; ++i)
                CPPUNIT_ASSERT_LESS(1e-11, std::abs(vector[i] - expected[i]));
        }
}

CPPUNIT_TEST_FIXTURE(recovery_kernels_test, channels_are_combined_and_nan_becomes_zero)
{
    for (const instruction_set set : runnable_sets())
        for (const int count : { 1, 8, 29, 93 }) {
            auto x = gaussian_values<float>(3 * count + 1, d_random);
            const int beams = 4 + count % 3;
            auto weights = gaussian_values<float>(3 * beams, d_random);
            x[count] = NAN;
            const float* rows[] = { reals(x) + 2, reals(x) + 2 * (1 + count),
                                    reals(x) + 2 * (1 + 2 * count) };
            std::vector<std::complex<float>> out(beams * count);
            kernels<recovery_kernels>(set).combine(
                { rows, reals(weights), 3, count, reals(out), beams, count });
            for (int k = 0; k < beams * count; ++k) {
                const int t = k % count;
                exact expected = 0;
                for (int i = 0; i < 3 && t + 1 < count; ++i)
                    expected +=
                        std::conj(exact(weights[i + k / count * 3])) * exact(x[1 + i * count + t]);
                CPPUNIT_ASSERT_LESS(4e-6, std::abs(exact(out[k]) - expected));
            }
        }
}

} // namespace gr::subspace::simd
