// SPDX-License-Identifier: GPL-3.0-or-later
#include "moments_kernels.h"
#include "dispatch.h"
#include "vectors.h"

// With x = a + jb, three real products give x x^H in place of four:
//     P = a b^T,  T = (a + b)(a + b)^T,  x x^H = (T - P - P^T) + j (P^T - P)
// A block of samples is first packed into panels of a few channels each, for a, b and a + b, and
// every pair of panels is then multiplied in registers.

namespace gr::subspace::simd {
namespace {

using index = std::ptrdiff_t;

constexpr int widest_panel = vector_registers == 32 ? 5 : 3;

//! Bytes a packed row: few channels stay in the first cache, and many amortise the lane sums.
constexpr index row_bytes(int n) { return n <= 8 ? 1280 : n <= 16 ? 2048 : n <= 64 ? 4096 : 2048; }

template <int Width>
struct width_tag {
    static constexpr int value = Width;
};

template <int Width = widest_panel, class Call>
__attribute__((always_inline)) inline void with_width(int width, Call call)
{
    if (width == Width)
        call(width_tag<Width>{});
    else if constexpr (Width > 1)
        with_width<Width - 1>(width, call);
}

template <class Scalar>
struct float_source {
    // NOLINTNEXTLINE(modernize-use-using): GCC drops the attribute from a dependent alias
    typedef float narrow __attribute__((vector_size(lanes<Scalar> * sizeof(float))));

    static vec<Scalar> read(const float* from)
    {
        narrow value;
        __builtin_memcpy(&value, from, sizeof value);
        return __builtin_convertvector(value, vec<Scalar>);
    }
};

template <class Scalar>
struct packed_block {
    vec<Scalar>* a;
    vec<Scalar>* b;
    vec<Scalar>* both;
    vec<Scalar>* energy; //!< of each snapshot
    index steps;         //!< vectors a row
};

template <class Scalar, int Width>
void pack_panel(const moments_job& job, int first, index start, index length,
                const packed_block<Scalar>& block)
{
    constexpr int step = lanes<Scalar>;
    vec<Scalar>* __restrict a = block.a + first * block.steps;
    vec<Scalar>* __restrict b = block.b + first * block.steps;
    vec<Scalar>* __restrict both = block.both + first * block.steps;
    vec<Scalar>* __restrict energy = block.energy;
    const float* pivot = job.pivot + 2 * first;

    const float* rows[Width];
    vec<Scalar> pivots[2 * Width];
    vec<Scalar> sums[2 * Width] = {};
    for (int r = 0; r < Width; ++r)
        rows[r] = job.channels[first + r] + 2 * start;
    for (int i = 0; i < 2 * Width; ++i)
        pivots[i] = static_cast<Scalar>(pivot[i]) - vec<Scalar>{};

    const auto pack = [&](index t, index at) __attribute__((always_inline))
    {
        vec<Scalar> total = first == 0 ? vec<Scalar>{} : energy[t];
#pragma GCC unroll 8
        for (int r = 0; r < Width; ++r) {
            const vec<Scalar> low = float_source<Scalar>::read(rows[r] + at);
            const vec<Scalar> high = float_source<Scalar>::read(rows[r] + at + step);
            const vec<Scalar> re = every_other<0>(low, high) - pivots[2 * r];
            const vec<Scalar> im = every_other<1>(low, high) - pivots[2 * r + 1];
            a[t * Width + r] = re;
            b[t * Width + r] = im;
            both[t * Width + r] = re + im;
            sums[2 * r] += re;
            sums[2 * r + 1] += im;
            total += re * re;
            total += im * im;
        }
        energy[t] = total;
    };
    const index whole = length / step;
    for (index t = 0; t < whole; ++t)
        pack(t, 2 * t * step);

    // Padding with the pivot packs as zeros.
    float padded[Width][2 * step];
    if (whole < block.steps) {
        const index left = 2 * (length - whole * step);
        for (int r = 0; r < Width; ++r) {
            for (int i = 0; i < 2 * step; ++i)
                padded[r][i] = i < left ? rows[r][2 * whole * step + i] : pivot[2 * r + i % 2];
            rows[r] = padded[r];
        }
        pack(whole, 0);
    }

    Scalar totals[2 * Width + step];
    sum_lanes<Scalar>(sums, totals);
    for (int i = 0; i < 2 * Width; ++i)
        job.mean[2 * first + i] += totals[i];
}

//! out[r + n c] += row r of `left` . row c of `right`; for r >= c alone if they are the same.
template <class Scalar, int Rows, int Columns, bool Same>
void multiply_panels(const vec<Scalar>* left, const vec<Scalar>* right, index steps, double* out,
                     index n)
{
    constexpr int count = Same ? Rows * (Rows + 1) / 2 : Rows * Columns;
    vec<Scalar> sums[count] = {};
    for (index t = 0; t < steps; ++t, left += Rows, right += Columns) {
        int k = 0;
#pragma GCC unroll 8
        for (int c = 0; c < Columns; ++c) {
            const vec<Scalar> column = Same ? left[c] : right[c];
#pragma GCC unroll 8
            for (int r = Same ? c : 0; r < Rows; ++r)
                sums[k++] += left[r] * column;
        }
    }
    Scalar totals[count + lanes<Scalar>];
    sum_lanes<Scalar>(sums, totals);
    int k = 0;
#pragma GCC unroll 8
    for (int c = 0; c < Columns; ++c)
#pragma GCC unroll 8
        for (int r = Same ? c : 0; r < Rows; ++r)
            out[r + n * c] += totals[k++];
}

//! Splits n channels into panels of nearly equal width, and calls `call(first, width_tag)`.
template <class Call>
__attribute__((always_inline)) inline void for_each_panel(int n, Call call)
{
    const int panels = (n + widest_panel - 1) / widest_panel;
    const int narrow = n / panels;
    const int wide_panels = n - narrow * panels;
    for (int panel = 0, first = 0; panel < panels; ++panel) {
        const int width = narrow + (panel < wide_panels ? 1 : 0);
        with_width(width, [&](auto tag) { call(first, tag); });
        first += width;
    }
}

template <class Scalar>
void multiply_block(const packed_block<Scalar>& block, index n, double* p, double* t)
{
    const index steps = block.steps;
    for_each_panel(n, [&](int row, auto rows) {
        constexpr int height = decltype(rows)::value;
        for_each_panel(n, [&](int column, auto columns) {
            multiply_panels<Scalar, height, decltype(columns)::value, false>(
                block.a + row * steps, block.b + column * steps, steps, p + row + n * column, n);
        });
        const vec<Scalar>* left = block.both + row * steps;
        multiply_panels<Scalar, height, height, true>(left, left, steps, t + row + n * row, n);
        for_each_panel(n, [&](int column, auto columns) {
            if (column < row)
                multiply_panels<Scalar, height, decltype(columns)::value, false>(
                    left, block.both + column * steps, steps, t + row + n * column, n);
        });
    });
}

void combine_products(const moments_job& job, const double* p, const double* t)
{
    const index n = job.n;
    const double scale = 1.0 / static_cast<double>(job.length);
    double* mean = job.mean;
    for (index i = 0; i < 2 * n; ++i)
        mean[i] *= scale;
    for (index j = 0; j < n; ++j) {
        for (index i = j; i < n; ++i) {
            const double ij = p[i + n * j];
            const double ji = p[j + n * i];
            const double re = (t[i + n * j] - ij - ji) * scale -
                              (mean[2 * i] * mean[2 * j] + mean[2 * i + 1] * mean[2 * j + 1]);
            const double im =
                (ji - ij) * scale - (mean[2 * i + 1] * mean[2 * j] - mean[2 * i] * mean[2 * j + 1]);
            job.covariance[2 * (i + n * j)] = job.covariance[2 * (j + n * i)] = re;
            job.covariance[2 * (i + n * j) + 1] = im;
            job.covariance[2 * (j + n * i) + 1] = -im;
        }
        job.covariance[2 * (j + n * j) + 1] = 0;
    }
    for (index i = 0; i < 2 * n; ++i)
        mean[i] += job.pivot[i];
}

std::size_t scratch_bytes(int n) { return (3 * n + 1) * row_bytes(n) + sizeof(double) * 2 * n * n; }

template <class Scalar>
double moments(const moments_job& job)
{
    constexpr index step = lanes<Scalar>;
    const index n = job.n;
    const index most_steps = row_bytes(job.n) / vector_bytes;
    auto* const rows = static_cast<vec<Scalar>*>(job.scratch);
    auto* const p = reinterpret_cast<double*>(rows + (3 * n + 1) * most_steps);
    double* const t = p + n * n;
    __builtin_memset(p, 0, sizeof(double) * 2 * n * n);
    __builtin_memset(job.mean, 0, sizeof(double) * 2 * n);

    const auto length = static_cast<index>(job.length);
    const index all_steps = (length + step - 1) / step;
    const index blocks = (all_steps + most_steps - 1) / most_steps;
    const index block_length = (all_steps + blocks - 1) / blocks * step;
    double fourth_moment = 0;
    for (index done = 0; done < length; done += block_length) {
        const index count = length - done < block_length ? length - done : block_length;
        const index steps = (count + step - 1) / step;
        const packed_block<Scalar> block{ rows, rows + n * steps, rows + 2 * n * steps,
                                          rows + 3 * n * steps, steps };
        for_each_panel(job.n, [&](int first, auto width) {
            pack_panel<Scalar, decltype(width)::value>(
                job, first, static_cast<index>(job.offset) + done, count, block);
        });
        multiply_block(block, n, p, t);
        multiply_panels<Scalar, 1, 1, true>(block.energy, block.energy, steps, &fourth_moment, 1);
    }
    combine_products(job, p, t);
    return fourth_moment / static_cast<double>(length);
}

} // namespace

template <>
const moments_kernels& kernels_built_for<moments_kernels, SUBSPACE_ISA>()
{
    static const moments_kernels table{ scratch_bytes, moments<float>, moments<double> };
    return table;
}

} // namespace gr::subspace::simd
