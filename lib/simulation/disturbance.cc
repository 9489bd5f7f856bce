// SPDX-License-Identifier: GPL-3.0-or-later
#include "disturbance.h"

namespace gr::subspace::simulation {

namespace {

constexpr double burst_power_db = 30;
constexpr int bursts_per_frame_length = 8;
constexpr double jam_power_db = 20;
constexpr double spark_power_db = 20;
constexpr double impulse_power_db = 30;
constexpr double impulse_chance = 0.02;

} // namespace

disturbance::disturbance(const impairments& faults, int channels, int frame_len,
                         random_source hardware, const random_source& samples)
    : d_frame_len(frame_len), d_spark_chance(faults.spark_percent / 100),
      d_random(samples), d_bursts{ faults.burst_frames }, d_jams{ faults.jam_frames },
      d_impulses{ faults.impulse_frames }, d_burst_signature(channels), d_fixed_signature(channels),
      d_wave(block_samples)
{
    hardware.fill_gaussian(d_fixed_signature);
    d_fixed_signature *= std::sqrt(channels) / d_fixed_signature.norm();
}

void disturbance::frame_lottery::draw(int frame_in_cycle, random_source& random)
{
    if (frame_in_cycle == 0)
        left = per_cycle;
    picked = random.uniform(0, frames_per_cycle - frame_in_cycle) < left;
    left -= picked ? 1 : 0;
}

void disturbance::begin_frame(std::uint64_t frame)
{
    for (frame_lottery* lottery : { &d_bursts, &d_jams, &d_impulses })
        lottery->draw(static_cast<int>(frame % frames_per_cycle), d_random);
    if (d_bursts.picked)
        d_random.fill_gaussian(d_burst_signature);
}

void disturbance::add_wave(const cvector& signature, double power_db, sample_matrix& rows,
                           int first, int count)
{
    d_random.fill_gaussian(d_wave.data(), count, amplitude_of_db(power_db));
    for (Eigen::Index i = 0; i < signature.size(); ++i)
        add_scaled(d_wave.data(), signature(i), &rows(i, first), count);
}

void disturbance::add_impulses(sample_matrix& rows, int first, int count)
{
    for (int t = first; t < first + count; ++t) {
        if (d_impulses.picked && d_random.uniform() < impulse_chance)
            for (Eigen::Index i = 0; i < d_fixed_signature.size(); ++i)
                rows(i, t) += sample(amplitude_of_db(impulse_power_db) * d_random.gaussian());
        if (d_spark_chance > 0 && d_random.uniform() < d_spark_chance)
            add_wave(d_fixed_signature, spark_power_db, rows, t, 1);
    }
}

void disturbance::add(std::uint64_t position, sample_matrix& rows)
{
    for_each_frame_part(position, d_frame_len, [&](int first, int count, int into_frame) {
        if (into_frame == 0)
            begin_frame((position + first) / d_frame_len);
        const int burst_left = d_frame_len / bursts_per_frame_length - into_frame;
        if (d_bursts.picked && burst_left > 0)
            add_wave(d_burst_signature, burst_power_db, rows, first, std::min(count, burst_left));
        if (d_jams.picked)
            add_wave(d_fixed_signature, jam_power_db, rows, first, count);
        if (d_impulses.picked || d_spark_chance > 0)
            add_impulses(rows, first, count);
    });
}

} // namespace gr::subspace::simulation
