// SPDX-License-Identifier: GPL-3.0-or-later
#include "tuner.h"

#include "common/windowed_sinc.h"

#include <Eigen/Cholesky>

namespace gr::subspace::simulation {

namespace {

constexpr double spur_db = -16; // against the noise of the whole band
constexpr int ripple_reach = 3; // samples, and so the most cycles of ripple across the band
constexpr int roll_off_reach = 16;

} // namespace

antennas::antennas(const impairments& faults, const rmatrix& positions, double noise_power,
                   const random_source& samples)
    : d_random(samples), d_block(positions.rows(), block_samples)
{
    const Eigen::Index n = positions.rows();
    const rmatrix distance = rmatrix::NullaryExpr(n, n, [&](Eigen::Index i, Eigen::Index j) {
        return (positions.row(i) - positions.row(j)).norm();
    });
    if (faults.sky_db > 0) { // R_ij = sinc(2 d_ij / wavelength), loaded so that it has a root
        const double power = noise_power * (std::pow(10.0, faults.sky_db / 10) - 1);
        const rmatrix covariance = distance.unaryExpr([](double d) { return sinc(2 * d); }) +
                                   1e-9 * rmatrix::Identity(n, n);
        d_sky = std::sqrt(power) * rmatrix(covariance.llt().matrixL()).cast<cdouble>();
    }
    if (faults.coupling > 0) { // a spherical wave, of the given size at the nearest neighbour
        const double nearest = (distance.array() > 0).select(distance, 1e300).minCoeff();
        d_coupling = distance.unaryExpr([&](double d) {
            return d > 0 ? std::polar(faults.coupling * nearest / d, -2 * pi * d) : cdouble(0);
        });
    }
}

void antennas::add_mixed(const cmatrix& mixing, sample_matrix& rows) const
{
    for (Eigen::Index i = 0; i < mixing.rows(); ++i)
        for (Eigen::Index j = 0; j < mixing.cols(); ++j)
            if (mixing(i, j) != 0.0)
                add_scaled(&d_block(j, 0), mixing(i, j), &rows(i, 0), block_samples);
}

void antennas::receive(sample_matrix& rows)
{
    if (d_sky.size() > 0) {
        d_random.fill_gaussian(d_block.data(), d_block.size());
        add_mixed(d_sky, rows);
    }
    if (d_coupling.size() > 0) {
        d_block = rows.topRows(d_block.rows());
        add_mixed(d_coupling, rows);
    }
}

tuners::tuners(const impairments& faults, int channels, double noise_power, random_source hardware)
{
    d_spurs.resize(static_cast<std::size_t>(faults.spurs));
    for (spur& each : d_spurs) {
        each.frequency = hardware.uniform(-0.45, 0.45);
        each.amplitudes.resize(channels);
        for (cdouble& amplitude : each.amplitudes)
            amplitude = std::sqrt(noise_power) * amplitude_of_db(spur_db) * hardware.phasor();
        for (int t = 0; t < block_samples; ++t)
            each.wave.emplace_back(std::polar(1.0, 2 * pi * each.frequency * t));
    }
    if (faults.ripple_db > 0) { // a weak copy ahead of the signal, and one behind it
        d_ripple.setZero(channels, 2 * ripple_reach + 1);
        d_ripple.col(ripple_reach).setOnes();
        for (int i = 0; i < channels; ++i)
            for (const int side : { -1, 1 }) {
                const int lag = 1 + static_cast<int>(hardware.bits() % ripple_reach);
                d_ripple(i, ripple_reach + side * lag) =
                    (1 - amplitude_of_db(-faults.ripple_db)) / 2 * hardware.phasor();
            }
        d_history.setZero(channels, 2 * ripple_reach + block_samples);
        d_latency += ripple_reach;
    }
    if (faults.passband > 0) {
        constexpr double gentle = 2; // Kaiser's beta
        const std::vector<float> taps =
            windowed_sinc(2 * roll_off_reach + 1, faults.passband, gentle);
        d_roll_offs.assign(channels, stream_filter(taps, 0));
        d_latency += roll_off_reach;
    }
}

void tuners::receive(std::uint64_t position, sample_matrix& rows)
{
    for (const spur& each : d_spurs) {
        const double cycles = std::fmod(each.frequency * static_cast<double>(position), 1.0);
        for (Eigen::Index i = 0; i < each.amplitudes.size(); ++i)
            add_scaled(each.wave.data(), each.amplitudes(i) * std::polar(1.0, 2 * pi * cycles),
                       &rows(i, 0), block_samples);
    }
    for (Eigen::Index i = 0; i < d_ripple.rows(); ++i) {
        d_history.row(i).head(2 * ripple_reach) = d_history.row(i).tail(2 * ripple_reach);
        d_history.row(i).tail(block_samples) = rows.row(i);
        rows.row(i).setZero();
        for (Eigen::Index k = 0; k < d_ripple.cols(); ++k)
            if (d_ripple(i, k) != 0.0)
                add_scaled(&d_history(i, k), d_ripple(i, k), &rows(i, 0), block_samples);
    }
    for (std::size_t i = 0; i < d_roll_offs.size(); ++i)
        d_roll_offs[i].apply(&rows(static_cast<Eigen::Index>(i), 0));
}

} // namespace gr::subspace::simulation
