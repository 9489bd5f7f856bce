// SPDX-License-Identifier: GPL-3.0-or-later
#include "receiver.h"

#include <algorithm>

namespace gr::subspace::simulation {

namespace {

constexpr double iq_image_db = -30;

double gain_within(double db, random_source& random)
{
    return amplitude_of_db(random.uniform(-db, db));
}

} // namespace

receiver::receiver(const impairments& faults, const rmatrix& positions, int frame_len,
                   double noise_power, const random_source& hardware, const random_source& samples)
    : d_faults(faults), d_size(static_cast<int>(positions.rows())), d_frame_len(frame_len),
      d_random(samples), d_antennas(faults, positions, noise_power, samples.branch(1)),
      d_tuners(faults, d_size, noise_power, hardware.branch(1)), d_channels(d_size),
      d_noisy_direction(d_size), d_noise(d_size, block_samples), d_scratch(2, block_samples)
{
    random_source random = hardware;
    for (channel& made : d_channels) {
        made.noise_amplitude = std::sqrt(noise_power) * gain_within(faults.noise_db, random);
        const double phase = random.uniform(-1, 1) * faults.phase_deg * pi / 180;
        made.gain = sample(std::polar(gain_within(faults.gain_db, random), phase));
        made.image = sample(faults.iq_image * amplitude_of_db(iq_image_db) * random.phasor());
        made.dc = sample(faults.dc_amplitude * random.gaussian());
    }
    random.fill_gaussian(d_noisy_direction);
    d_noisy_direction.normalize();

    if (faults.skew_samples > 0 || faults.slip_samples != 0)
        lay_cables(hardware.branch(0));
    if (faults.oversampling > 1) {
        const std::vector<float> taps = low_pass_taps(1 / faults.oversampling);
        d_low_passes.assign(d_size, stream_filter(taps, 0));
        d_latency += static_cast<int>(taps.size() / 2);
    }
    d_latency += d_tuners.latency();
}

// A filter cannot make a channel early, so all channels wait for the earliest.
void receiver::lay_cables(random_source hardware)
{
    d_latency =
        static_cast<int>(std::ceil(d_faults.skew_samples + std::abs(d_faults.slip_samples)));
    d_latency += static_cast<int>(fractional_delay_taps(0.5).size() / 2);
    for (int i = 0; i < d_size; ++i) {
        const double delay = hardware.uniform(-1, 1) * d_faults.skew_samples +
                             (i == d_size - 1 ? d_faults.slip_samples : 0);
        const double whole = std::round(delay);
        const std::vector<float> taps = fractional_delay_taps(delay - whole);
        d_cables.emplace_back(taps, d_latency + static_cast<int>(whole) -
                                        static_cast<int>(taps.size() / 2));
    }
}

void receiver::add_noise(sample_matrix& rows)
{
    for (int i = 0; i < d_size; ++i)
        d_random.fill_gaussian(&d_noise(i, 0), block_samples, d_channels[i].noise_amplitude);

    if (d_faults.directional_noise_db > 0) {
        const double excess = amplitude_of_db(d_faults.directional_noise_db) - 1;
        d_scratch.row(0).setZero();
        for (int i = 0; i < d_size; ++i)
            add_scaled(&d_noise(i, 0), std::conj(d_noisy_direction(i)), d_scratch.data(),
                       block_samples);
        for (int i = 0; i < d_size; ++i)
            add_scaled(d_scratch.data(), excess * d_noisy_direction(i), &d_noise(i, 0),
                       block_samples);
    }
    if (d_faults.heavy_tail > 0) {
        d_random.fill_gaussian(d_scratch.data(), d_scratch.size(), std::sqrt(2.0));
        for (int t = 0; t < block_samples; ++t) {
            const float third = d_scratch(1, t).real();
            const float chi_square = std::norm(d_scratch(0, t)) + third * third;
            d_noise.col(t) *= 1 / std::sqrt(chi_square + 1e-12F);
        }
    }
    for (int i = 0; i < d_size; ++i)
        add_scaled(&d_noise(i, 0), 1, &rows(i, 0), block_samples);
}

void receiver::mix_down(sample_matrix& rows) const
{
    for (int i = 0; i < d_size; ++i) {
        const channel path = d_channels[i];
        if (path.gain == sample(1) && path.image == sample(0) && path.dc == sample(0))
            continue;
        sample* row = &rows(i, 0);
        for (int t = 0; t < block_samples; ++t) {
            const sample amplified = path.gain * row[t];
            row[t] = amplified + path.image * std::conj(amplified) + path.dc;
        }
    }
}

void receiver::step_gains(std::uint64_t position, sample_matrix& rows)
{
    const std::uint64_t frame_time = position + d_frame_len - d_latency % d_frame_len;
    for_each_frame_part(frame_time, d_frame_len, [&](int first, int count, int into_frame) {
        if (into_frame == 0) {
            const double common = gain_within(d_faults.common_step_db, d_random);
            for (channel& path : d_channels)
                path.step_gain =
                    static_cast<float>(common * gain_within(d_faults.channel_step_db, d_random));
        }
        for (int i = 0; i < d_size; ++i)
            rows.row(i).segment(first, count) *= d_channels[i].step_gain;
    });
}

// Full scale is 1, as radios deliver it.
void receiver::quantise(sample_matrix& rows) const
{
    const auto steps_per_unit = static_cast<float>(d_faults.noise_lsb * std::sqrt(2.0));
    auto* rails = reinterpret_cast<float*>(rows.data());
    for (int k = 0; k < 2 * d_size * block_samples; ++k)
        rails[k] = std::rint(std::clamp(rails[k] * steps_per_unit, -128.F, 127.F)) / 128;
}

void receiver::receive(std::uint64_t position, sample_matrix& rows)
{
    const auto silence = [&](double count) {
        rows.topRows(std::min(d_size, static_cast<int>(count))).setZero();
    };
    const auto filter = [&](std::vector<stream_filter>& filters) {
        for (std::size_t i = 0; i < filters.size(); ++i)
            filters[i].apply(&rows(static_cast<Eigen::Index>(i), 0));
    };

    d_antennas.receive(rows);
    silence(d_faults.unplugged_channels);
    filter(d_cables);
    add_noise(rows);
    d_tuners.receive(position, rows);
    filter(d_low_passes);
    mix_down(rows);
    if (d_faults.common_step_db > 0 || d_faults.channel_step_db > 0)
        step_gains(position, rows);
    if (d_faults.noise_lsb > 0)
        quantise(rows);
    silence(d_faults.dead_channels);
}

} // namespace gr::subspace::simulation
