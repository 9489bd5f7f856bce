// SPDX-License-Identifier: GPL-3.0-or-later
#include "cell_kernels.h"
#include "dispatch.h"
#include "vectors.h"

namespace gr::subspace::simd {
namespace {

#define UNROLLED _Pragma("GCC unroll 8")
#define INLINED __attribute__((always_inline)) inline

using floats = vec<float>;
constexpr int run = cell_lanes;

struct value {
    floats re, im;

    floats norm() const { return re * re + im * im; }
    void add(value a, value b)
    {
        re = re + a.re * b.re - a.im * b.im;
        im = im + a.re * b.im + a.im * b.re;
    }
    value conj() const { return { re, -im }; }
    value operator-() const { return { -re, -im }; }
};

INLINED value value_at(const float* from, int i)
{
    return { load(from + 2 * run * i), load(from + 2 * run * i + run) };
}

INLINED void put(float* to, int i, value x)
{
    store(to + 2 * run * i, x.re);
    store(to + 2 * run * i + run, x.im);
}

INLINED void add_to(float* sum, floats x) { store(sum, load(sum) + x); }

INLINED void add_energy(const cell_sums& sums, int t, int lane, floats energy)
{
    const unsigned row = sums.first_row + t;
    add_to(sums.energy + run * (sums.each_row ? row : row / rows_per_energy) + lane, energy);
}

//! A block does not fit the nearer caches, so the loops would mostly wait for their cells.
template <int Write = 0>
INLINED void fetch(int n, const float* cell)
{
    UNROLLED
    for (int i = 0; i < n; ++i) {
        __builtin_prefetch(cell + 2 * run * i, Write, 3);
        __builtin_prefetch(cell + 2 * run * i + run, Write, 3);
    }
}

INLINED void fetch_ahead(int n, const float* cell) { fetch(n, cell + 2 * run * 48); }

//! The loops, for `Fixed` channels or, if that is 0, for any number.
template <int Fixed>
struct loops {
    static constexpr int room = Fixed > 0 ? Fixed : most_cell_channels;
    using cell = value[room];

    //! Adds the diagonal of the covariance and the energies, which are its trace over a few rows.
    INLINED static void add_squares(int n, const float* cells, int count, const cell_sums& sums,
                                    int first, int lane)
    {
        const int rows = sums.each_row ? 1 : rows_per_energy;
        for (int t = 0; t < count;) {
            const int end = t + rows - (sums.first_row + first + t) % rows;
            cell squares;
            UNROLLED
            for (int i = 0; i < n; ++i)
                squares[i] = value{};
            for (; t < end && t < count; ++t) {
                UNROLLED
                for (int i = 0; i < n; ++i) {
                    const value x = value_at(cells + lane, n * t + i);
                    squares[i] = { squares[i].re + x.re * x.re, squares[i].im + x.im * x.im };
                }
            }
            floats trace{};
            UNROLLED
            for (int i = 0; i < n; ++i) {
                add_to(sums.covariance + run * (i * n + i) + lane, squares[i].re + squares[i].im);
                trace += squares[i].re + squares[i].im;
            }
            if (sums.energy)
                add_energy(sums, first + t - 1, lane, trace);
        }
    }

    //! Adds the entries of row i from column `first` on, `Most` at a time, which fill the
    //! registers.
    template <int Most = vector_registers / 8>
    INLINED static void add_products(int n, const float* cells, int count, int i, int first,
                                     float* covariance)
    {
        const int rest = i - (i - first) % Most;
        for (int j = first; j < rest; j += Most) {
            value by_real[Most] = {}, by_imaginary[Most] = {};
            for (int t = 0; t < count; ++t) {
                const value x = value_at(cells, n * t + i);
                UNROLLED
                for (int k = 0; k < Most; ++k) {
                    const value y = value_at(cells, n * t + j + k);
                    by_real[k] = { by_real[k].re + x.re * y.re, by_real[k].im + x.im * y.re };
                    by_imaginary[k] = { by_imaginary[k].re + x.im * y.im,
                                        by_imaginary[k].im - x.re * y.im };
                }
            }
            UNROLLED
            for (int k = 0; k < Most; ++k) {
                add_to(covariance + run * (i * n + j + k), by_real[k].re + by_imaginary[k].re);
                add_to(covariance + run * ((j + k) * n + i), by_real[k].im + by_imaginary[k].im);
            }
        }
        if constexpr (Most > 1)
            add_products<Most - 1>(n, cells, count, i, rest, covariance);
    }

    INLINED static floats energy(int n, const cell& u)
    {
        floats real{};
        floats imaginary{};
        UNROLLED
        for (int i = 0; i < n; ++i) {
            real += u[i].re * u[i].re;
            imaginary += u[i].im * u[i].im;
        }
        return real + imaginary;
    }

    INLINED static void read(int n, const float* from, cell& u)
    {
        UNROLLED
        for (int i = 0; i < n; ++i)
            u[i] = value_at(from, i);
    }

    INLINED static value dot(int n, const float* w, const cell& u)
    {
        value y{};
        UNROLLED
        for (int i = 0; i < n; ++i)
            y.add(value_at(w, i).conj(), u[i]);
        return y;
    }

    INLINED static void write_product(int n, const float* triangle, const cell& u, float* to)
    {
        UNROLLED
        for (int i = 0; i < n; ++i) {
            const floats diagonal = value_at(triangle, i * (i + 3) / 2).re;
            value sum{ diagonal * u[i].re, diagonal * u[i].im };
            UNROLLED
            for (int j = 0; j < i; ++j)
                sum.add(value_at(triangle, i * (i + 1) / 2 + j), u[j]);
            put(to, i, sum);
        }
    }

    static void whiten(int any, const float* spectra, std::ptrdiff_t stride, int count,
                       const float* triangle, float* cells, const float* next_cells,
                       const cell_sums& sums)
    {
        const int n = Fixed > 0 ? Fixed : any;
        for (int lane = 0; lane < run; lane += lanes<float>)
            for (int t = 0; t < count; ++t) {
                fetch<1>(n, next_cells + 2 * run * n * t);
                cell x;
                UNROLLED
                for (int i = 0; i < n; ++i) {
                    const float* const from = spectra + (t * n + i) * stride + 2 * lane;
                    const floats low = load(from);
                    const floats high = load(from + lanes<float>);
                    x[i] = { every_other<0>(low, high), every_other<1>(low, high) };
                }
                write_product(n, triangle + lane, x, cells + 2 * run * n * t + lane);
            }
        moments(n, cells, count, {}, sums);
    }

    static void transform(int any, float* cells, int count, const float* triangle)
    {
        const int n = Fixed > 0 ? Fixed : any;
        for (int t = 0; t < count; ++t, cells += 2 * run * n)
            for (int lane = 0; lane < run; lane += lanes<float>) {
                cell u;
                read(n, cells + lane, u);
                write_product(n, triangle + lane, u, cells + lane);
            }
    }

    INLINED static void apply(int n, const cell_nulls& nulls, int lane, cell& r)
    {
        if (nulls.leak) {
            floats scale = 1 + load(nulls.leak + lane) * energy(n, r);
            for (int k = 0; k < lanes<float>; ++k)
                scale[k] = __builtin_sqrtf(scale[k]);
            scale = 1 / scale;
            UNROLLED
            for (int i = 0; i < n; ++i)
                r[i] = { r[i].re * scale, r[i].im * scale };
        }
        for (int k = 0; k < nulls.count; ++k) {
            const float* const q = nulls.vectors + 2 * run * n * k + lane;
            const value part = -dot(n, q, r);
            UNROLLED
            for (int i = 0; i < n; ++i)
                r[i].add(value_at(q, i), part);
        }
    }

    //! `moments` with no covariance.
    static void energies(int any, const float* cells, int count, const cell_nulls& nulls,
                         const cell_sums& sums)
    {
        const int n = Fixed > 0 ? Fixed : any;
        const cell_nulls unscaled{ nulls.vectors, nulls.count, nullptr };
        for (int t = 0; t < count; ++t, cells += 2 * run * n) {
            fetch_ahead(n, cells);
            for (int lane = 0; lane < run; lane += lanes<float>) {
                cell r;
                read(n, cells + lane, r);
                const floats divisor =
                    nulls.leak ? 1 + load(nulls.leak + lane) * energy(n, r) : floats{} + 1;
                apply(n, unscaled, lane, r);
                add_energy(sums, t, lane, energy(n, r) / divisor);
            }
        }
    }

    static void moments(int any, const float* cells, int count, const cell_nulls& nulls,
                        const cell_sums& sums)
    {
        constexpr int turn = Fixed > 0 ? 16 : 8; // rows that stay in the nearest cache
        const int n = Fixed > 0 ? Fixed : any;
        if (!sums.covariance)
            return energies(n, cells, count, nulls, sums);
        const bool plain = nulls.count == 0 && !nulls.leak;
        alignas(64) float nulled[turn * 2 * run * room];
        for (int first = 0; first < count; first += turn) {
            const int length = count - first < turn ? count - first : turn;
            const float* const from = cells + 2 * run * n * first;
            for (int lane = 0; lane < run; lane += lanes<float>) {
                for (int t = 0; !plain && t < length; ++t) {
                    cell r;
                    read(n, from + 2 * run * n * t + lane, r);
                    apply(n, nulls, lane, r);
                    UNROLLED
                    for (int i = 0; i < n; ++i)
                        put(nulled + 2 * run * n * t + lane, i, r[i]);
                }
                const float* const rows = plain ? from : nulled;
                add_squares(n, rows, length, sums, first, lane);
                UNROLLED
                for (int i = 1; i < n; ++i)
                    add_products(n, rows + lane, length, i, 0, sums.covariance + lane);
            }
        }
    }

    //! Calls `use(t, lane, y)` with the beam of each cell.
    template <class Use>
    INLINED static void each_beam(int any, const float* cells, int count, const float* w, Use use)
    {
        const int n = Fixed > 0 ? Fixed : any;
        for (int t = 0; t < count; ++t, cells += 2 * run * n)
            for (int lane = 0; lane < run; lane += lanes<float>) {
                fetch_ahead(n, cells);
                cell u;
                read(n, cells + lane, u);
                use(t, lane, dot(n, w + lane, u));
            }
    }

    static void beam(int n, const float* cells, int count, const float* w, float* out)
    {
        each_beam(n, cells, count, w, [=](int t, int lane, value y) { put(out + lane, t, y); });
    }

    static void add_power(int n, const float* cells, int count, const float* w, const float* scale,
                          const float* most, float* powers)
    {
        each_beam(n, cells, count, w, [=](int t, int lane, value y) {
            const floats limit = load(most + lane);
            add_to(powers + run * t + lane,
                   load(scale + lane) * (y.norm() < limit ? y.norm() : limit));
        });
    }

    static void regress(int any, const float* cells, int count, const float* w,
                        const beam_sums& sums)
    {
        const int n = Fixed > 0 ? Fixed : any;
        for (int lane = 0; lane < run; lane += lanes<float>) {
            cell cross;
            read(n, sums.cross + lane, cross);
            floats power = load(sums.power + lane);
            floats peak = load(sums.peak + lane);
            for (int t = 0; t < count; ++t) {
                fetch_ahead(n, cells + 2 * run * n * t);
                cell u;
                read(n, cells + 2 * run * n * t + lane, u);
                const value y = dot(n, w + lane, u);
                UNROLLED
                for (int i = 0; i < n; ++i)
                    cross[i].add(u[i], y.conj());
                const floats now = y.norm();
                power += now;
                peak = now > peak ? now : peak;
            }
            UNROLLED
            for (int i = 0; i < n; ++i)
                put(sums.cross + lane, i, cross[i]);
            store(sums.power + lane, power);
            store(sums.peak + lane, peak);
        }
    }

    static constexpr cell_kernels table{ whiten, transform, moments, beam, add_power, regress };
};

const cell_kernels& loops_for(int n)
{
    return n == 2   ? loops<2>::table
           : n == 4 ? loops<4>::table
           : n == 5 ? loops<5>::table
           : n == 8 ? loops<8>::table
                    : loops<0>::table;
}

template <auto Member, class... Arguments>
void by_channels(int n, Arguments... arguments)
{
    (loops_for(n).*Member)(n, arguments...);
}

} // namespace

template <>
const cell_kernels& kernels_built_for<cell_kernels, SUBSPACE_ISA>()
{
    static const cell_kernels table{
        by_channels<&cell_kernels::whiten>,    by_channels<&cell_kernels::transform>,
        by_channels<&cell_kernels::moments>,   by_channels<&cell_kernels::beam>,
        by_channels<&cell_kernels::add_power>, by_channels<&cell_kernels::regress>
    };
    return table;
}

} // namespace gr::subspace::simd
