// SPDX-License-Identifier: GPL-3.0-or-later
#include "signals.h"

#include "common/windowed_sinc.h"
#include "simd/dispatch.h"

#include <algorithm>
#include <numeric>

namespace gr::subspace::simulation {

namespace {

const simd::scene_kernels& scene_kernels()
{
    static const auto& table = simd::kernels<simd::scene_kernels>();
    return table;
}

constexpr std::uint64_t golden_step = 0x9e3779b97f4a7c15;

//! SplitMix64's output function.
std::uint64_t scramble(std::uint64_t word)
{
    word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9;
    word = (word ^ (word >> 27)) * 0x94d049bb133111eb;
    return word ^ (word >> 31);
}

template <class Shape>
std::vector<float> unit_energy_taps(int half_length, Shape shape)
{
    std::vector<float> taps;
    for (int t = -half_length; t <= half_length; ++t)
        taps.push_back(static_cast<float>(shape(t)));
    const double norm = std::sqrt(std::inner_product(taps.begin(), taps.end(), taps.begin(), 0.0));
    for (float& tap : taps)
        tap = static_cast<float>(tap / norm);
    return taps;
}

//! Seeds stand for their samples, so the simulator keeps to its own window.
std::vector<float> blackman_sinc(double bandwidth, double delay)
{
    constexpr int lobes_each_side = 20;
    const auto half_length = static_cast<int>(std::ceil(lobes_each_side / bandwidth));
    return unit_energy_taps(half_length, [=](int t) {
        const double edge = pi * (t - delay) / (half_length + 1);
        const double blackman = 0.42 + 0.5 * std::cos(edge) + 0.08 * std::cos(2 * edge);
        return blackman * sinc(bandwidth * (t - delay));
    });
}

} // namespace

random_source::random_source(std::uint64_t seed) : d_seed(seed), d_counter(scramble(seed))
{
    for (auto& row : d_noise.words)
        for (std::uint32_t& word : row)
            word = static_cast<std::uint32_t>(bits());
}

random_source random_source::branch(std::uint64_t label) const
{
    return random_source(scramble(scramble(d_seed + golden_step) + label));
}

std::uint64_t random_source::bits() { return scramble(d_counter += golden_step); }

double random_source::uniform(double lowest, double highest)
{
    return lowest + (highest - lowest) * static_cast<double>(bits() >> 11) * 0x1p-53;
}

cdouble random_source::phasor() { return std::polar(1.0, uniform(-pi, pi)); }

cdouble random_source::gaussian()
{
    const double radius = std::sqrt(-std::log(1 - uniform()));
    return radius * phasor();
}

sample random_source::qpsk_symbol()
{
    const float rail = std::sqrt(0.5F);
    const std::uint64_t word = bits();
    return { (word & 1) != 0 ? rail : -rail, (word & 2) != 0 ? rail : -rail };
}

void random_source::fill_gaussian(cvector& vector)
{
    for (cdouble& entry : vector)
        entry = gaussian();
}

void random_source::fill_gaussian(sample* out, std::size_t count, double amplitude)
{
    scene_kernels().gaussian(d_noise, static_cast<float>(amplitude), reinterpret_cast<float*>(out),
                             count);
}

void add_scaled(const sample* in, cdouble gain, sample* out, std::size_t count)
{
    scene_kernels().add_scaled(reinterpret_cast<const float*>(in), static_cast<float>(gain.real()),
                               static_cast<float>(gain.imag()), reinterpret_cast<float*>(out),
                               count);
}

std::vector<float> low_pass_taps(double bandwidth)
{
    return bandwidth < 1 ? blackman_sinc(bandwidth, 0) : std::vector<float>{ 1 };
}

std::vector<float> fractional_delay_taps(double fraction)
{
    return fraction != 0 ? blackman_sinc(1, fraction) : std::vector<float>{ 1 };
}

std::vector<float> root_raised_cosine_taps(int samples_per_symbol)
{
    constexpr double roll_off = 0.35;
    constexpr int symbols_each_side = 8;
    if (samples_per_symbol == 1)
        return { 1 };
    return unit_energy_taps(symbols_each_side * samples_per_symbol, [=](int t) {
        // The nudge steps over the formula's removable singularities.
        const double x = static_cast<double>(t) / samples_per_symbol + 1e-8;
        const double y = 4 * roll_off * x;
        return (std::sin(pi * x * (1 - roll_off)) + y * std::cos(pi * x * (1 + roll_off))) /
               (pi * x * (1 - y * y));
    });
}

stream_filter::stream_filter(const std::vector<float>& taps, int delay, int block_length)
    : d_reversed_taps(taps.rbegin(), taps.rend()),
      d_history(taps.size() - 1 + delay + block_length), d_block_length(block_length)
{
}

void stream_filter::apply(sample* block)
{
    const auto newest =
        std::move(d_history.begin() + d_block_length, d_history.end(), d_history.begin());
    std::copy_n(block, d_block_length, newest);
    scene_kernels().correlate(reinterpret_cast<const float*>(d_history.data()),
                              d_reversed_taps.data(), d_reversed_taps.size(),
                              reinterpret_cast<float*>(block), d_block_length);
}

} // namespace gr::subspace::simulation
