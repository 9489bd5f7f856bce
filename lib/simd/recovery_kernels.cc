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

void fill_table(const float* units, int blocks, const double* phases, const double* gains,
                int elements, float* table)
{
    constexpr std::ptrdiff_t size = steering_block;
    for (int block = 0; block < blocks; ++block, units += 3 * size)
        for (int i = 0; i < elements; ++i, table += 2 * size)
            for (int lane = 0; lane < size; lane += lanes<float>) {
                vec<float> phase{};
                for (int axis = 0; axis < 3; ++axis)
                    phase += load(units + axis * size + lane) *
                             static_cast<float>(phases[i + axis * elements]);
                const auto [cosine, sine] = phasors_of<float>(phase);
                store(table + lane, cosine * static_cast<float>(gains[i]));
                store(table + size + lane, sine * static_cast<float>(gains[i]));
            }
}

void steer(const double* unit, const double* phases, const double* gains, int elements,
           double* response)
{
    for (int first = 0; first < elements; first += lanes<double>) {
        const int count = elements - first < lanes<double> ? elements - first : lanes<double>;
        vec<double> phase{};
        for (int axis = 0; axis < 3; ++axis) {
            const double* column = phases + first + std::ptrdiff_t{ axis } * elements;
            vec<double> part;
#pragma GCC unroll 8
            for (int lane = 0; lane < lanes<double>; ++lane)
                part[lane] = column[lane < count ? lane : 0];
            phase += part * unit[axis];
        }
        const auto [cosine, sine] = phasors_of<double>(phase);
        for (int lane = 0; lane < count; ++lane, response += 2) {
            response[0] = gains[first + lane] * cosine[lane];
            response[1] = gains[first + lane] * sine[lane];
        }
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
    Vector sign{};
#pragma GCC unroll 16
    for (int i = 0; i < width; ++i)
        sign[i] = i % 2 ? 1 : -1;
    return first + sign * swap_pairs(second);
}

using complex_number = sized_vector<double, 16>::type;

//! Calls `step(Vector(), offset)` to cover so many doubles: whole vectors, then single numbers.
template <class Step>
inline void for_each_stretch(int doubles, Step step)
{
    using wide = sized_vector<double, (vector_bytes < 32 ? vector_bytes : 32)>::type;
    constexpr int width = sizeof(wide) / sizeof(double);
    int at = 0;
    for (; at + width <= doubles; at += width)
        step(wide{}, at);
    if (at < doubles)
        step(complex_number{}, at);
}

// NOLINTNEXTLINE(readability-non-const-parameter): written through memcpy
void remove_parts(double* vector, const double* basis, std::ptrdiff_t step, int columns, int rows,
                  double* parts)
{
    const auto read = [](auto kind, const double* from) {
        __builtin_memcpy(&kind, from, sizeof kind);
        return kind;
    };
    for (int k = 0; k < columns; ++k, basis += 2 * step) {
        complex_number straight[2]{};
        complex_number crossed[2]{};
        for_each_stretch(2 * rows, [&](auto kind, int at) {
            const auto unit = read(kind, basis + at);
            const auto rest = read(kind, vector + at);
            const auto same = unit * rest;
            const auto other = unit * swap_pairs(rest);
            for (unsigned i = 0; i < sizeof kind / 16; ++i) {
                straight[i] += complex_number{ same[2 * i], same[2 * i + 1] };
                crossed[i] += complex_number{ other[2 * i], other[2 * i + 1] };
            }
        });
        const complex_number same = straight[0] + straight[1];
        const complex_number other = crossed[0] + crossed[1];
        const double re = same[0] + same[1];
        const double im = other[0] - other[1];
        for_each_stretch(2 * rows, [&](auto kind, int at) {
            const auto unit = read(kind, basis + at);
            const auto rest = read(kind, vector + at) - add_turned(re * unit, im * unit);
            __builtin_memcpy(vector + at, &rest, sizeof rest);
        });
        if (parts != nullptr) {
            parts[2 * k] = re;
            parts[2 * k + 1] = im;
        }
    }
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

//! `Beams` outputs share each load.
template <int Bytes, int Ways, int Beams>
void combine_from(std::ptrdiff_t first, const combine_job& job)
{
    using vector = typename sized_vector<float, Bytes>::type;
    constexpr int step = Bytes / 8;
    const auto [in, weights, channels, count, out, beams, out_step] = job;
    for (; first + Ways * step <= count; first += Ways * step) {
        vector by_real[Beams][Ways] = {};
        vector by_imaginary[Beams][Ways] = {};
        for (std::ptrdiff_t i = 0; i < channels; ++i) {
            const auto* const samples = reinterpret_cast<const vector*>(in[i] + 2 * first);
#pragma GCC unroll 4
            for (int way = 0; way < Ways; ++way) {
                __builtin_prefetch(in[i] + 2 * (first + way * step) + 256);
#pragma GCC unroll 3
                for (std::ptrdiff_t j = 0; j < Beams; ++j) {
                    by_real[j][way] += samples[way] * weights[2 * (i + j * channels)];
                    by_imaginary[j][way] -= samples[way] * weights[2 * (i + j * channels) + 1];
                }
            }
        }
#pragma GCC unroll 3
        for (int j = 0; j < Beams; ++j)
#pragma GCC unroll 4
            for (int way = 0; way < Ways; ++way) {
                const vector sum = add_turned(by_real[j][way], by_imaginary[j][way]);
                reinterpret_cast<vector*>(out + 2 * (first + j * out_step))[way] =
                    sum * 0 == 0 ? sum : vector{};
            }
    }
    if constexpr (Ways > 1)
        combine_from<Bytes, 1, Beams>(first, job);
    else if constexpr (Bytes > 8)
        combine_from<8, 1, Beams>(first, job);
}

template <int Beams = 3>
void combine(combine_job job)
{
    for (; job.beams >= Beams; job.beams -= Beams) {
        combine_from<vector_bytes, (vector_registers == 32 && Beams < 3) || Beams == 1 ? 4 : 2,
                     Beams>(0, job);
        job.weights += std::ptrdiff_t{ 2 } * Beams * job.channels;
        job.out += 2 * Beams * job.out_step;
    }
    if constexpr (Beams > 1)
        combine<Beams - 1>(job);
}

} // namespace

template <>
const recovery_kernels& kernels_built_for<recovery_kernels, SUBSPACE_ISA>()
{
    static const recovery_kernels table{ steered_energy, fill_table,   steer,
                                         remove_parts,   multiply_add, combine<> };
    return table;
}

} // namespace gr::subspace::simd
