// SPDX-License-Identifier: GPL-3.0-or-later
#include "eigen_kernels.h"
#include "dispatch.h"
#include "tridiagonal.h"

namespace gr::subspace::simd {
namespace {

using lane_complex = pair<doubles>;
using scalar_complex = pair<double>;

std::size_t single_scratch_bytes(int n)
{
    return n * sizeof(lane_complex) + tridiagonal_solver<double>::bytes(n);
}

// The lanes hold different eigenvectors of the one matrix.
void single(const double* matrix, int n, void* scratch, double* values, double* vectors)
{
    auto* const x = static_cast<lane_complex*>(scratch);
    tridiagonal_solver<double> solver(n, x + n);
    const auto* entries = reinterpret_cast<const scalar_complex*>(matrix);
    for (int j = 0; j < n; ++j)
        for (int i = j; i < n; ++i)
            solver.column(j)[i] = entries[i + n * j];
    solver.solve(0);

    for (int i = 0; i < n; ++i)
        values[i] = solver.value(0); // NaN has no rank, and must still reach every place
    for (int i = 0; i < n; ++i)
        values[static_cast<int>(solver.rank(i))] = solver.value(i);

    auto* const out = reinterpret_cast<scalar_complex*>(vectors);
    doubles wanted{};
    for (int lane = 0; lane < lanes<double>; ++lane)
        wanted[lane] = lane;
    for (int first = 0; first < n; first += lanes<double>) {
        solver.eigenvector(wanted + static_cast<double>(first), x);
        for (int lane = 0; lane < lanes<double> && first + lane < n; ++lane)
            for (int i = 0; i < n; ++i)
                out[i + n * (first + lane)] = { x[i].re[lane], x[i].im[lane] };
    }
}

// The scratch holds a matrix, a vector, and then the solver.
std::size_t batch_scratch_bytes(int n)
{
    return (n + 1) * sizeof(lane_complex) * n + tridiagonal_solver<doubles>::bytes(n);
}

lane_complex row_times(const banded_map& map, int row, const lane_complex* x)
{
    const auto* entries = reinterpret_cast<const scalar_complex*>(map.entries) + row;
    lane_complex straight{};
    lane_complex crossed{};
    for (int k = map.first[row]; k < map.last[row]; ++k) {
        const scalar_complex entry = entries[k * map.rows];
        straight = { straight.re + entry.re * x[k].re, straight.im + entry.re * x[k].im };
        crossed = { crossed.re + entry.im * x[k].im, crossed.im + entry.im * x[k].re };
    }
    return { straight.re - crossed.re, straight.im + crossed.im };
}

//! Reads entry (i, j) of each matrix into its lane. Spare lanes repeat the first matrix.
class lane_reader
{
public:
    lane_reader(const double* const* matrices, int count, int n) : d_n(n)
    {
        for (int lane = 0; lane < lanes<double>; ++lane)
            d_matrices[lane] = matrices[lane < count ? lane : 0];
    }

    lane_complex operator()(int i, int j) const
    {
        constexpr int half = lanes<double> / 2;
        const int at = 2 * (i + d_n * j);
        doubles low;
        doubles high;
#pragma GCC unroll 8
        for (int k = 0; k < lanes<double>; ++k) {
            low[k] = d_matrices[k / 2][at + k % 2];
            high[k] = d_matrices[half + k / 2][at + k % 2];
        }
        return { every_other<0>(low, high), every_other<1>(low, high) };
    }

private:
    const double* d_matrices[lanes<double>];
    int d_n;
};

bool only_scales_rows(const banded_map& map)
{
    const auto* entries = reinterpret_cast<const scalar_complex*>(map.entries);
    for (int i = 0; i < map.rows; ++i)
        if (map.last[i] != map.first[i] + 1 || entries[i + map.rows * map.first[i]].im != 0)
            return false;
    return true;
}

void whiten(const lane_reader& read, const banded_map& whitener, lane_complex* half,
            const tridiagonal_solver<doubles>& solver)
{
    const int n = whitener.columns;
    const int rank = whitener.rows;
    if (only_scales_rows(whitener)) {
        const auto gain = [&](int i) {
            return whitener.entries[2 * (i + rank * whitener.first[i])];
        };
        for (int j = 0; j < rank; ++j)
            for (int i = j; i < rank; ++i)
                solver.column(j)[i] =
                    read(whitener.first[i], whitener.first[j]).times(doubles{} + gain(i) * gain(j));
        return;
    }
    // half = (W S)^H = S W^H, and then W half.
    lane_complex* const x = half + n * n;
    for (int k = 0; k < n; ++k) {
        for (int i = 0; i < n; ++i)
            x[i] = read(i, k);
        for (int j = 0; j < rank; ++j)
            half[k + n * j] = row_times(whitener, j, x).conj();
    }
    for (int j = 0; j < rank; ++j)
        for (int i = j; i < rank; ++i)
            solver.column(j)[i] = row_times(whitener, i, half + n * j);
}

void batch_values(const double* const* matrices, int count, const banded_map& whitener,
                  void* scratch, double* values)
{
    const int n = whitener.columns;
    const int rank = whitener.rows;
    auto* const storage = static_cast<lane_complex*>(scratch);
    tridiagonal_solver<doubles> solver(rank, storage + (n + 1) * n);
    whiten(lane_reader(matrices, count, n), whitener, storage, solver);
    solver.solve(1e-6); // far under the sampling error of a frame
    for (int i = 0; i < rank; ++i) {
        const doubles value = solver.value(i);
        const doubles place = solver.rank(i);
        for (int lane = 0; lane < count; ++lane)
            values[lane * rank + static_cast<int>(place[lane])] = value[lane];
    }
}

//! Makes column j a unit vector at right angles to the columns before it.
void orthonormalise(lane_complex* columns, int n, int j)
{
    lane_complex* const y = columns + n * j;
    for (int earlier = 0; earlier < j; ++earlier) {
        const lane_complex* const q = columns + n * earlier;
        lane_complex overlap{};
        for (int i = 0; i < n; ++i)
            overlap.add(q[i].conj(), y[i]);
        for (int i = 0; i < n; ++i)
            y[i].subtract(q[i], overlap);
    }
    doubles energy{};
    for (int i = 0; i < n; ++i)
        energy += y[i].norm();
    const doubles unit = 1 / root(energy);
    for (int i = 0; i < n; ++i)
        y[i] = y[i].times(unit);
}

void batch_bases(const int* dimensions, int count, const banded_map& colourer, void* scratch,
                 double* const* bases)
{
    const int n = colourer.rows;
    auto* const columns = static_cast<lane_complex*>(scratch);
    lane_complex* const x = columns + n * n;
    const tridiagonal_solver<doubles> solver(colourer.columns, x + n);
    int widest = 0;
    for (int lane = 0; lane < count; ++lane)
        widest = dimensions[lane] > widest ? dimensions[lane] : widest;

    for (int j = 0; j < widest; ++j) {
        solver.eigenvector(doubles{} + static_cast<double>(j), x);
        lane_complex* const y = columns + n * j;
        for (int i = 0; i < n; ++i)
            y[i] = row_times(colourer, i, x);
        orthonormalise(columns, n, j);
        for (int lane = 0; lane < count; ++lane) {
            auto* const out = reinterpret_cast<scalar_complex*>(bases[lane]) + n * j;
            for (int i = 0; j < dimensions[lane] && i < n; ++i)
                out[i] = { y[i].re[lane], y[i].im[lane] };
        }
    }
}

} // namespace

template <>
const eigen_kernels& kernels_built_for<eigen_kernels, SUBSPACE_ISA>()
{
    static const eigen_kernels table{ single_scratch_bytes, single,       lanes<double>,
                                      batch_scratch_bytes,  batch_values, batch_bases };
    return table;
}

} // namespace gr::subspace::simd
