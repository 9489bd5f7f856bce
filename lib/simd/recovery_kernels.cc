// SPDX-License-Identifier: GPL-3.0-or-later
#include "recovery_kernels.h"
#include "dispatch.h"
#include "vectors.h"

namespace gr::subspace::simd {

namespace {

void steered_energy(const float* table, int blocks, int elements, const float* vectors, int count,
                    float* energy)
{
    constexpr std::ptrdiff_t row = 2 * std::ptrdiff_t{ steering_block };
    for (int block = 0; block < blocks; ++block, table += row * elements)
        for (int lane = 0; lane < steering_block; lane += lanes<float>, energy += lanes<float>) {
            vec<float> total{};
            const float* weight = vectors;
            for (int v = 0; v < count; ++v) {
                vec<float> sums[4]{};
                for (int i = 0; i < elements; ++i, weight += 2) {
                    const vec<float> re = load(table + row * i + lane);
                    const vec<float> im = load(table + row * i + steering_block + lane);
                    sums[0] += weight[0] * re;
                    sums[1] += weight[1] * im;
                    sums[2] += weight[0] * im;
                    sums[3] += weight[1] * re;
                }
                const vec<float> re = sums[0] + sums[1];
                const vec<float> im = sums[2] - sums[3];
                total += re * re + im * im;
            }
            store(energy, total);
        }
}

template <class Scalar, int Bytes>
struct sized_vector {
    // NOLINTNEXTLINE(modernize-use-using): GCC drops the attribute from a dependent alias
    typedef Scalar type __attribute__((vector_size(Bytes), aligned(sizeof(Scalar)), may_alias));
};

//! first + j second, for interleaved complex numbers.
template <class Vector>
inline Vector add_turned(Vector first, Vector second)
{
    constexpr int width = sizeof first / sizeof first[0];
    Vector turned{};
    Vector sign{};
#pragma GCC unroll 16
    for (int i = 0; i < width; ++i) {
        turned[i] = second[i ^ 1];
        sign[i] = i % 2 ? 1 : -1;
    }
    return first + sign * turned;
}

struct product_operands {
    int depth;
    double scale;
    const double* a;
    std::ptrdiff_t a_step;
    strided_matrix b;
    double* c;
    std::ptrdiff_t c_step;
};

//! `Height` vectors of `Bytes` by `Width` columns of C, summed in registers.
template <int Bytes, int Height, int Width>
void multiply_tile(const product_operands& p, std::ptrdiff_t row, std::ptrdiff_t column)
{
    using vector = typename sized_vector<double, Bytes>::type;
    vector by_real[Height][Width]{};
    vector by_imaginary[Height][Width]{};
    const double* a = p.a + 2 * row;
    const double* b = p.b.entries + 2 * column * p.b.column_step;
    for (int k = 0; k < p.depth; ++k, a += 2 * p.a_step, b += 2 * p.b.row_step)
#pragma GCC unroll 4
        for (int j = 0; j < Width; ++j)
#pragma GCC unroll 4
            for (int i = 0; i < Height; ++i) {
                const vector entries = reinterpret_cast<const vector*>(a)[i];
                by_real[i][j] += entries * b[2 * p.b.column_step * j];
                by_imaginary[i][j] += entries * b[2 * p.b.column_step * j + 1];
            }
    const double turn = p.b.conjugate ? -p.scale : p.scale;
#pragma GCC unroll 4
    for (int j = 0; j < Width; ++j)
#pragma GCC unroll 4
        for (int i = 0; i < Height; ++i)
            reinterpret_cast<vector*>(p.c + 2 * (row + (column + j) * p.c_step))[i] +=
                add_turned(p.scale * by_real[i][j], turn * by_imaginary[i][j]);
}

//! Rows from `row` on, in ever lower tiles.
template <int Bytes, int Height>
void multiply_rows(const product_operands& p, int row, int rows, int columns)
{
    constexpr int tile_rows = Height * Bytes / 16;
    constexpr int tile_columns = vector_registers > 16 ? 4 : 3;
    for (; row + tile_rows <= rows; row += tile_rows) {
        int column = 0;
        for (; column + tile_columns <= columns; column += tile_columns)
            multiply_tile<Bytes, Height, tile_columns>(p, row, column);
        for (; column < columns; ++column)
            multiply_tile<Bytes, Height, 1>(p, row, column);
    }
    if constexpr (Height > 1)
        multiply_rows<Bytes, 1>(p, row, rows, columns);
    else if constexpr (Bytes > 16)
        multiply_rows<Bytes / 2, 1>(p, row, rows, columns);
}

// NOLINTNEXTLINE(readability-non-const-parameter): written through the operands
void multiply_add(int rows, int columns, int depth, double scale, const double* a,
                  std::ptrdiff_t a_step, const strided_matrix& b, double* c, std::ptrdiff_t c_step)
{
    // Slices that keep a strip of A in the first cache, and a slice of B in the second.
    constexpr int slice = 64;
    for (int k = 0; k < depth; k += slice) {
        product_operands operands{
            depth - k < slice ? depth - k : slice, scale, a + 2 * a_step * k, a_step, b, c, c_step
        };
        operands.b.entries += 2 * b.row_step * k;
        multiply_rows<vector_bytes, 2>(operands, 0, rows, columns);
    }
}

template <int Bytes>
void combine_from(std::ptrdiff_t first, const float* const* in, const float* weights, int channels,
                  int count, float* out)
{
    using vector = typename sized_vector<float, Bytes>::type;
    for (; first + Bytes / 8 <= count; first += Bytes / 8) {
        vector by_real{};
        vector by_imaginary{};
        for (std::ptrdiff_t i = 0; i < channels; ++i) {
            const vector samples = *reinterpret_cast<const vector*>(in[i] + 2 * first);
            by_real += samples * weights[2 * i];
            by_imaginary -= samples * weights[2 * i + 1];
        }
        const vector sum = add_turned(by_real, by_imaginary);
        *reinterpret_cast<vector*>(out + 2 * first) = sum * 0 == 0 ? sum : vector{};
    }
    if constexpr (Bytes > 8)
        combine_from<8>(first, in, weights, channels, count, out);
}

void combine(const float* const* in, const float* weights, int channels, int count, float* out)
{
    combine_from<vector_bytes>(0, in, weights, channels, count, out);
}

} // namespace

template <>
const recovery_kernels& kernels_built_for<recovery_kernels, SUBSPACE_ISA>()
{
    static const recovery_kernels table{ steered_energy, multiply_add, combine };
    return table;
}

} // namespace gr::subspace::simd
