// SPDX-License-Identifier: GPL-3.0-or-later
#include "reference.h"
#include "simd/eigen_kernels.h"

#include <cppunit/extensions/HelperMacros.h>

namespace gr::subspace::simd {

class eigen_kernels_test : public CppUnit::TestFixture
{
protected:
    using matrix = std::vector<exact>;

    static exact overlap(const exact* a, const exact* b, int n)
    {
        exact sum = 0;
        for (int i = 0; i < n; ++i)
            sum += std::conj(a[i]) * b[i];
        return sum;
    }

    static matrix random_unitary(int n, std::mt19937& random)
    {
        matrix u = gaussian_values<double>(n * n, random);
        for (int j = 0; j < n; ++j) {
            for (int k = 0; k < 2 * j; ++k) {
                const exact along = overlap(&u[n * (k % j)], &u[n * j], n);
                for (int i = 0; i < n; ++i)
                    u[i + n * j] -= along * u[i + n * (k % j)];
            }
            const double length = std::sqrt(overlap(&u[n * j], &u[n * j], n).real());
            for (int i = 0; i < n; ++i)
                u[i + n * j] /= length;
        }
        return u;
    }

    static matrix with_spectrum(const matrix& u, const std::vector<double>& values)
    {
        const auto n = static_cast<int>(values.size());
        matrix a(n * n);
        for (int k = 0; k < n * n; ++k)
            for (int j = 0; j < n; ++j)
                a[k] += values[j] * u[k % n + n * j] * std::conj(u[k / n + n * j]);
        return a;
    }

    static void check_single(matrix a, const std::vector<double>& spectrum)
    {
        const auto n = static_cast<int>(spectrum.size());
        const double tolerance = 1e-14 * n * n * std::abs(spectrum[0]) + 1e-290;
        for (const instruction_set set : runnable_sets()) {
            const auto& table = kernels<eigen_kernels>(set);
            std::vector<double> values(n);
            matrix vectors(n * n);
            table.single(reals(a), n, aligned_bytes(table.single_scratch_bytes(n)).get(),
                         values.data(), reals(vectors));
            const matrix rebuilt = with_spectrum(vectors, values);
            for (int k = 0; k < n * n; ++k) {
                CPPUNIT_ASSERT_DOUBLES_EQUAL(spectrum[k % n], values[k % n], tolerance);
                CPPUNIT_ASSERT_LESS(tolerance, std::abs(rebuilt[k] - a[k]));
                CPPUNIT_ASSERT_DOUBLES_EQUAL(
                    k % n == k / n ? 1 : 0,
                    std::abs(overlap(&vectors[n * (k % n)], &vectors[n * (k / n)], n)), 1e-12);
            }
        }
    }
};

CPPUNIT_TEST_FIXTURE(eigen_kernels_test, one_matrix_gives_back_its_spectrum)
{
    std::mt19937 random(2);
    for (const int n : { 1, 2, 3, 4, 5, 8, 9, 17, 33 }) {
        matrix identity(n * n);
        std::vector<std::vector<double>> spectra(5, std::vector<double>(n));
        for (int i = 0; i < n; ++i) {
            identity[i + n * i] = 1;
            spectra[0][i] = 1e30 * (n - 1.5 * i);
            spectra[1][i] = 1e-30 * std::pow(0.1, i);
            spectra[2][i] = 2 * i < n ? 1 : 0;
            spectra[3][i] = 1;
        }
        for (const auto& spectrum : spectra) {
            check_single(with_spectrum(random_unitary(n, random), spectrum), spectrum);
            check_single(with_spectrum(identity, spectrum), spectrum);
        }
    }
}

CPPUNIT_TEST_FIXTURE(eigen_kernels_test, a_batch_is_whitened_solved_and_mapped_back)
{
    std::mt19937 random(3);
    for (const instruction_set set : runnable_sets()) {
        const auto& table = kernels<eigen_kernels>(set);
        for (const int n : { 2, 3, 5, 8, 13 }) {
            // W = 2 U^H multiplies the eigenvalues by 4, and B = U undoes its rotation.
            matrix colourer = random_unitary(n, random);
            matrix whitener(n * n);
            for (int k = 0; k < n * n; ++k)
                whitener[k] = 2.0 * std::conj(colourer[k / n + n * (k % n)]);
            const std::vector<int> first(n, 0);
            const std::vector<int> last(n, n);

            const int count = 1 + n % table.batch;
            std::vector<matrix> vectors;
            std::vector<matrix> matrices;
            std::vector<matrix> bases(count, matrix(n * n));
            std::vector<const double*> inputs;
            std::vector<double*> outputs;
            std::vector<int> dimensions;
            std::vector<double> spectrum(n);
            for (int i = 0; i < n; ++i)
                spectrum[i] = i == 0 ? 1e6 : n - i;
            for (int m = 0; m < count; ++m) {
                vectors.push_back(random_unitary(n, random));
                inputs.push_back(reals(matrices.emplace_back(with_spectrum(vectors[m], spectrum))));
                outputs.push_back(reals(bases[m]));
                dimensions.push_back((m + 2) % (n + 1));
            }
            const auto scratch = aligned_bytes(table.batch_scratch_bytes(n));
            std::vector<double> values(count * n);
            table.batch_values(inputs.data(), count,
                               { reals(whitener), first.data(), last.data(), n, n }, scratch.get(),
                               values.data());
            table.batch_bases(dimensions.data(), count,
                              { reals(colourer), first.data(), last.data(), n, n }, scratch.get(),
                              outputs.data());
            for (int m = 0; m < count; ++m) {
                for (int j = 0; j < n; ++j) {
                    CPPUNIT_ASSERT_DOUBLES_EQUAL(4 * spectrum[j], values[m * n + j], 1e-7);
                    CPPUNIT_ASSERT_DOUBLES_EQUAL(
                        j < dimensions[m] ? 1 : 0,
                        std::abs(overlap(&vectors[m][n * j], &bases[m][n * j], n)), 1e-9);
                }
            }
        }
    }
}

} // namespace gr::subspace::simd
