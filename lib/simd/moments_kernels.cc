// SPDX-License-Identifier: GPL-3.0-or-later
#include "moments_kernels.h"
#include "dispatch.h"
#include "vectors.h"

// The samples are multiplied where they lie, still interleaved. Lane by lane, x y sums to the real
// part of x conj(y), and x times y with its pairs swapped holds the two terms of the imaginary
// part. The matrix is cut into tiles whose sums fit in the registers.

namespace gr::subspace::simd {
namespace {

using index = std::ptrdiff_t;

constexpr int tallest_tile = vector_registers == 32 ? 4 : 3;
constexpr index most_steps = vector_bytes == 64 ? 64 : 128;

template <class Scalar>
struct floats_for {
    // NOLINTNEXTLINE(modernize-use-using): GCC drops the attribute from a dependent alias
    typedef float type __attribute__((vector_size(lanes<Scalar> * sizeof(float))));
};

template <class Scalar>
vec<Scalar> read(const float* from)
{
    typename floats_for<Scalar>::type value;
    __builtin_memcpy(&value, from, sizeof value);
    return __builtin_convertvector(value, vec<Scalar>);
}

//! A stretch of every channel that is a whole number of vectors.
template <class Scalar, bool Offset>
struct block {
    const moments_job& job;
    const float* const* channels;
    index start; //!< in floats, as is `end`
    index end;
    vec<Scalar>* energy; //!< of each snapshot, over the channels so far
    double& fourth_moment;
    const vec<Scalar>* dc; //!< of each channel, if there is an `Offset`

    vec<Scalar> sample(const float* from, int channel) const
    {
        return Offset ? read<Scalar>(from) - dc[channel] : read<Scalar>(from);
    }

    double* entry(index row, index column) const
    {
        return job.covariance + 2 * (row + job.n * column);
    }
};

//! The products among `Rows` channels, their sums, and their share of each snapshot's energy.
template <class Scalar, int Rows, bool Offset>
void diagonal_tile(const block<Scalar, Offset>& part, int first, bool fetch_ahead)
{
    constexpr int products = Rows * Rows;
    const bool opens = first == 0;
    const bool closes = first + Rows == part.job.n;
    const float* rows[Rows];
    for (int r = 0; r < Rows; ++r)
        rows[r] = part.channels[first + r];
    const index end = part.end;
    const index ahead = fetch_ahead ? end - part.start : 0;

    vec<Scalar> sums[products + 2 * Rows + 1] = {};
    vec<Scalar>* energy = part.energy;
    for (index t = part.start; t < end; t += lanes<Scalar>, ++energy) {
        vec<Scalar> x[Rows];
        vec<Scalar> total = opens ? vec<Scalar>{} : *energy;
#pragma GCC unroll 4
        for (int r = 0; r < Rows; ++r) {
            x[r] = part.sample(rows[r] + t, first + r);
            __builtin_prefetch(rows[r] + t + ahead, 0, 2);
            sums[products + r] += x[r];
            total += x[r] * x[r];
        }
        int k = 0;
#pragma GCC unroll 4
        for (int c = 0; c < Rows; ++c) {
            const vec<Scalar> swapped = swap_pairs(x[c]);
            sums[k++] += x[c] * x[c];
#pragma GCC unroll 4
            for (int r = c + 1; r < Rows; ++r) {
                sums[k++] += x[r] * x[c];
                sums[k++] += x[r] * swapped;
            }
        }
        if (closes)
            sums[products + 2 * Rows] += total * (total + swap_pairs(total));
        else
            *energy = total;
    }

    const vec<Scalar> signs = alternating_signs<Scalar>();
#pragma GCC unroll 4
    for (int c = 0, k = 0; c < Rows; ++c) {
        sums[products + Rows + c] = sums[products + c] * signs;
        ++k;
#pragma GCC unroll 4
        for (int r = c + 1; r < Rows; ++r, k += 2)
            sums[k + 1] *= signs;
    }
    Scalar totals[products + 2 * Rows + 1 + lanes<Scalar>];
    sum_lanes<Scalar>(sums, totals);
    const Scalar* next = totals;
#pragma GCC unroll 4
    for (int c = 0; c < Rows; ++c) {
        double* out = part.entry(first + c, first + c);
        out[0] += *next++;
#pragma GCC unroll 8
        for (int i = 2; i < 2 * (Rows - c); ++i)
            out[i] += *next++;
        const double both = totals[products + c];
        const double difference = totals[products + Rows + c];
        part.job.mean[2 * (first + c)] += (both - difference) / 2;
        part.job.mean[2 * (first + c) + 1] += (both + difference) / 2;
    }
    part.fourth_moment += totals[products + 2 * Rows];
}

template <class Scalar, int Rows, int Columns, bool Offset>
void lower_tile(const block<Scalar, Offset>& part, int first_row, int first_column,
                const float* fetch)
{
    const float* rows[Rows];
    const float* columns[Columns];
    for (int r = 0; r < Rows; ++r)
        rows[r] = part.channels[first_row + r];
    for (int c = 0; c < Columns; ++c)
        columns[c] = part.channels[first_column + c];

    vec<Scalar> sums[2 * Rows * Columns] = {};
    const index end = part.end;
    for (index t = part.start; t < end; t += lanes<Scalar>) {
        __builtin_prefetch(fetch + t, 0, 2);
        vec<Scalar> x[Rows];
#pragma GCC unroll 4
        for (int r = 0; r < Rows; ++r)
            x[r] = part.sample(rows[r] + t, first_row + r);
#pragma GCC unroll 2
        for (int c = 0; c < Columns; ++c) {
            const vec<Scalar> y = part.sample(columns[c] + t, first_column + c);
            const vec<Scalar> swapped = swap_pairs(y);
#pragma GCC unroll 4
            for (int r = 0; r < Rows; ++r) {
                sums[2 * (r + Rows * c)] += x[r] * y;
                sums[2 * (r + Rows * c) + 1] += x[r] * swapped;
            }
        }
    }
#pragma GCC unroll 8
    for (int k = 0; k < Rows * Columns; ++k)
        sums[2 * k + 1] *= alternating_signs<Scalar>();
    Scalar totals[2 * Rows * Columns + lanes<Scalar>];
    sum_lanes<Scalar>(sums, totals);
    for (int c = 0; c < Columns; ++c) {
        double* out = part.entry(first_row, first_column + c);
        for (int i = 0; i < 2 * Rows; ++i)
            out[i] += totals[2 * Rows * c + i];
    }
}

template <class Scalar, int Rows = tallest_tile, bool Offset>
void first_tile(const block<Scalar, Offset>& part, int rows, bool fetch_ahead)
{
    if (rows == Rows)
        diagonal_tile<Scalar, Rows>(part, 0, fetch_ahead);
    else if constexpr (Rows > 1)
        first_tile<Scalar, Rows - 1>(part, rows, fetch_ahead);
}

template <class Scalar, bool Offset>
void add_block(const block<Scalar, Offset>& part)
{
    // The next block is fetched meanwhile: one channel a tile if there are enough tiles.
    const int n = part.job.n;
    const bool few_tiles = n < 20;
    int fetched = few_tiles ? n : 0;
    const auto next_fetch = [&](int row) {
        return fetched < n ? part.channels[fetched++] + (part.end - part.start)
                           : part.channels[row];
    };

    const int odd_rows = (n - 1) % tallest_tile + 1;
    first_tile(part, odd_rows, few_tiles);
    for (int row = odd_rows; row < n; row += tallest_tile) {
        diagonal_tile<Scalar, tallest_tile>(part, row, few_tiles);
        for (int column = 0; column + 1 < row; column += 2)
            lower_tile<Scalar, tallest_tile, 2>(part, row, column, next_fetch(row));
        if (row % 2 == 1)
            lower_tile<Scalar, tallest_tile, 1>(part, row, row - 1, next_fetch(row));
    }
}

//! Turns the sums into means, centres the lower triangle and mirrors it.
void finish(const moments_job& job)
{
    const index n = job.n;
    const double scale = 1.0 / static_cast<double>(job.length);
    double* __restrict mean = job.mean;
    double* __restrict matrix = job.covariance;
    for (index i = 0; i < 2 * n; ++i)
        mean[i] *= scale;
    using two = double __attribute__((vector_size(16), aligned(8)));
    for (index j = 0; j < n; ++j) {
        const double re = mean[2 * j];
        const two im = { mean[2 * j + 1], -mean[2 * j + 1] };
        for (index i = j; i < n; ++i) {
            const two m = reinterpret_cast<const two*>(mean)[i];
            two& entry = reinterpret_cast<two*>(matrix)[i + n * j];
            entry = entry * scale - m * re - swap_pairs(m) * im;
            reinterpret_cast<two*>(matrix)[j + n * i] = entry * two{ 1, -1 };
        }
        matrix[2 * (j + n * j) + 1] = 0;
    }
}

template <class Scalar, bool Offset>
double moments_of(const moments_job& job)
{
    constexpr index step = lanes<Scalar>;
    const index n = job.n;
    __builtin_memset(job.covariance, 0, sizeof(double) * 2 * n * n);
    __builtin_memset(job.mean, 0, sizeof(double) * 2 * n);
    vec<Scalar> energy[most_steps];
    double fourth_moment = 0;
    vec<Scalar> dc[Offset ? most_channels : 1];
    for (index i = 0; Offset && i < n; ++i) {
        const vec<Scalar> zero{};
        dc[i] = alternating_signs<Scalar>() < 0 ? zero + Scalar{ job.dc[2 * i] }
                                                : zero + Scalar{ job.dc[2 * i + 1] };
    }

    const auto start = static_cast<index>(2 * job.offset);
    const auto floats = static_cast<index>(2 * job.length);
    const index whole_end = start + floats / step * step;
    for (index at = start; at < whole_end; at += most_steps * step) {
        const index end = at + most_steps * step < whole_end ? at + most_steps * step : whole_end;
        add_block<Scalar, Offset>({ job, job.channels, at, end, energy, fourth_moment, dc });
    }
    if (const index left = floats % step; left > 0) {
        float padded[most_channels][step];
        const float* rows[most_channels];
        for (index i = 0; i < n; ++i) {
            for (index k = 0; k < step; ++k)
                padded[i][k] = k < left ? job.channels[i][whole_end + k]
                               : Offset ? job.dc[2 * i + k % 2]
                                        : 0;
            rows[i] = padded[i];
        }
        add_block<Scalar, Offset>({ job, rows, 0, step, energy, fourth_moment, dc });
    }
    finish(job);
    return fourth_moment / static_cast<double>(job.length);
}

template <class Scalar>
double moments(const moments_job& job)
{
    return job.dc != nullptr ? moments_of<Scalar, true>(job) : moments_of<Scalar, false>(job);
}

} // namespace

template <>
const moments_kernels& kernels_built_for<moments_kernels, SUBSPACE_ISA>()
{
    static const moments_kernels table{ moments<float>, moments<double> };
    return table;
}

} // namespace gr::subspace::simd
