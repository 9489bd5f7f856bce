// SPDX-License-Identifier: GPL-3.0-or-later
#include "windowed_sinc.h"

#include <gnuradio/subspace/types.h>

#include <cmath>

namespace gr::subspace {
namespace {

//! I0(x) = sum of ((x / 2)^k / k!)^2. Ten times as fast as std::cyl_bessel_i, which short jobs
//! feel.
double bessel_i0(double x)
{
    double sum = 1;
    double term = 1;
    for (int k = 1; term > 1e-14 * sum; ++k) {
        term *= x * x / (4.0 * k * k);
        sum += term;
    }
    return sum;
}

} // namespace

double sinc(double x) { return x == 0 ? 1 : std::sin(pi * x) / (pi * x); }

double kaiser_window(double place, double beta)
{
    return std::abs(place) > 1 ? 0
                               : bessel_i0(beta * std::sqrt(1 - place * place)) / bessel_i0(beta);
}

std::vector<float> windowed_sinc(int count, double bandwidth, double beta, double delay)
{
    std::vector<float> taps(count);
    for (int k = 0; k < count; ++k) {
        const double t = k - (count - 1) / 2.0 - delay;
        taps[k] = static_cast<float>(bandwidth * sinc(bandwidth * t) *
                                     kaiser_window(2 * t / count, beta));
    }
    return taps;
}

} // namespace gr::subspace
