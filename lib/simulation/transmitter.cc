// SPDX-License-Identifier: GPL-3.0-or-later
#include "transmitter.h"

#include "common/require.h"

#include <algorithm>

namespace gr::subspace::simulation {

void check_emitter(const emitter& settings, int channels)
{
    require_range("power_db", settings.power_db, -200, 200);
    require_range("bandwidth", settings.bandwidth, 1e-4, 1);
    require_range("offset", settings.offset, -0.5, 0.5);
    require_range("drift_deg", settings.drift_deg, -1, 1);
    require_range("scatter", settings.scatter, 0, 1000);
    require_range("arrivals", settings.arrivals.size(), 1, 1000);
    if (settings.period > 0)
        require_range("duration", settings.duration, 1, static_cast<double>(settings.period));
    for (const arrival& way : settings.arrivals) {
        require_range("azimuth_deg", way.azimuth_deg, -360, 360);
        require_range("elevation_deg", way.elevation_deg, -90, 90);
        require_range("delay_samples", way.delay_samples, 0, 65536);
        require_positive("the size of an arrival's gain", std::abs(way.gain));
        if (way.signature.size() == 0)
            continue;
        require_range("the length of a signature", way.signature.size(), channels, channels);
        require_positive("the norm of a signature", way.signature.norm());
    }
}

transmitter::transmitter(const scene_settings& scene, int index, const random_source& paths,
                         const random_source& samples)
    : d_settings(scene.emitters[index]), d_positions(scene.array.positions_in_wavelengths()),
      d_frame_len(scene.frame_samples()), d_paths(paths), d_samples(samples),
      d_fading(samples.branch(0)), d_modulator(d_settings.waveform, d_settings.bandwidth, samples),
      d_rotation(block_samples), d_phase(d_fading.uniform(-pi, pi))
{
    if (d_settings.waveform == modulation::qpsk)
        d_phase = 0; // so that the waveform passes through its symbols
    change(scene.emitters[index]);
}

void transmitter::change(const emitter& settings)
{
    if (settings.waveform != d_settings.waveform || settings.bandwidth != d_settings.bandwidth)
        d_modulator = modulator(settings.waveform, settings.bandwidth, d_samples);
    d_settings = settings;
    add_scatter();

    d_delays.clear();
    for (const arrival& way : d_settings.arrivals)
        d_delays.push_back(way.delay_samples);
    std::sort(d_delays.begin(), d_delays.end());
    d_delays.erase(std::unique(d_delays.begin(), d_delays.end()), d_delays.end());
    d_history.resize(d_delays.back() + block_samples);
    d_signatures.resize(d_positions.rows(), static_cast<Eigen::Index>(d_delays.size()));
    aim(0);

    for (int t = 0; t < block_samples; ++t)
        d_rotation[t] = sample(std::polar(1.0, 2 * pi * settings.offset * t));
}

void transmitter::add_scatter()
{
    const arrival first = d_settings.arrivals.front();
    random_source random = d_paths.branch(std::llround(first.azimuth_deg * 1000));
    for (int i = 0; i < d_settings.scatter; ++i) {
        arrival& way = d_settings.arrivals.emplace_back();
        way.azimuth_deg = random.uniform(-90, 90);
        way.gain = first.gain * random.uniform(0.2, 0.7);
        way.gain *= random.phasor();
        way.delay_samples = first.delay_samples;
    }
}

void transmitter::aim(std::uint64_t position)
{
    const double turned_deg = d_settings.drift_deg * static_cast<double>(position);
    d_signatures.setZero();
    for (const arrival& way : d_settings.arrivals) {
        const auto column = std::lower_bound(d_delays.begin(), d_delays.end(), way.delay_samples) -
                            d_delays.begin();
        const Eigen::Vector3d direction =
            unit_direction(way.azimuth_deg + turned_deg, way.elevation_deg);
        for (Eigen::Index i = 0; i < d_positions.rows(); ++i) {
            const cdouble response =
                way.signature.size() > 0
                    ? way.signature(i)
                    : std::polar(1.0, 2 * pi * d_positions.row(i).dot(direction));
            d_signatures(i, column) += way.gain * response;
        }
    }
    const double rms = d_signatures.norm() / std::sqrt(static_cast<double>(d_positions.rows()));
    if (rms > 0)
        d_signatures *= amplitude_of_db(d_settings.power_db) / rms;
}

void transmitter::shift_and_gate(std::uint64_t position, sample* block)
{
    const sample turn(std::polar(1.0, d_phase));
    for (int t = 0; t < block_samples; ++t)
        block[t] *= turn * d_rotation[t];
    d_phase = std::remainder(d_phase + 2 * pi * d_settings.offset * block_samples, 2 * pi);

    const double share = d_settings.share_on(position, block_samples);
    if (share == 1)
        return;
    for (int t = 0; t < block_samples; ++t)
        if (share == 0 || d_settings.share_on(position + t, 1) == 0)
            block[t] = 0;
}

void transmitter::transmit(std::uint64_t position, sample_matrix& rows, sample* sent)
{
    d_modulator.next_block(sent);
    shift_and_gate(position, sent);
    sample* newest = std::move(d_history.data() + block_samples,
                               d_history.data() + d_history.size(), d_history.data());
    std::copy_n(sent, block_samples, newest);

    const auto add_part = [&](int first, int count) {
        for (Eigen::Index j = 0; j < d_signatures.cols(); ++j)
            for (Eigen::Index i = 0; i < d_signatures.rows(); ++i)
                add_scaled(newest + first - d_delays[j], d_signatures(i, j), &rows(i, first),
                           count);
    };
    if (!d_settings.fading) {
        if (d_settings.drift_deg != 0)
            aim(position + block_samples / 2);
        add_part(0, block_samples);
        return;
    }
    for_each_frame_part(position, d_frame_len, [&](int first, int count, int into_frame) {
        if (into_frame == 0) {
            const double norm = d_signatures.norm();
            for (cdouble& entry : d_signatures.reshaped())
                entry = d_fading.gaussian();
            d_signatures *= norm / d_signatures.norm();
        }
        add_part(first, count);
    });
}

std::vector<sample> transmitter::symbols(std::size_t count) const
{
    if (d_settings.waveform != modulation::qpsk)
        refuse("waveform is '", name(d_settings.waveform), "', but only qpsk has symbols");
    random_source random = d_samples;
    std::vector<sample> sent(count);
    std::generate(sent.begin(), sent.end(), [&] { return modulator::qpsk_symbol(random); });
    return sent;
}

} // namespace gr::subspace::simulation
