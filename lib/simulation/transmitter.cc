// SPDX-License-Identifier: GPL-3.0-or-later
#include "transmitter.h"

#include "common/require.h"
#include "common/rotate.h"

#include <algorithm>

namespace gr::subspace::simulation {

void check_emitter(const emitter& settings, int channels)
{
    require_range("power_db", settings.power_db, -200, 200);
    require_range("bandwidth", settings.bandwidth, 1e-4, 1);
    require_range("offset", settings.offset, -0.5, 0.5);
    require_range("drift_deg", settings.drift_deg, -1, 1);
    require_range("scatter", settings.scatter, 0, 1000);
    if (!std::isnan(settings.scatter_db))
        require_range("scatter_db", settings.scatter_db, -100, 100);
    require_range("delay_spread", settings.delay_spread, 0, 65536);
    require_range("doppler", settings.doppler, -0.1, 0.1);
    if (settings.sweep != 0)
        require_range("sweep", settings.sweep, 2 / settings.bandwidth, 1e12);
    if (!settings.hops.empty() && settings.period == 0)
        refuse("hops need a period, which is the time from one hop to the next");
    for (const double hop : settings.hops)
        require_range("offset plus a hop", settings.offset + hop, -0.5, 0.5);
    require_range("arrivals", settings.arrivals.size(), 1, 1000);
    if (settings.period > 0)
        require_range("duration", settings.duration, 1, static_cast<double>(settings.period));
    for (const arrival& way : settings.arrivals) {
        require_range("azimuth_deg", way.azimuth_deg, -360, 360);
        require_range("elevation_deg", way.elevation_deg, -90, 90);
        require_range("delay_samples", way.delay_samples, 0, 65536);
        require_range("doppler", way.doppler, -0.1, 0.1);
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
      d_fading(samples.branch(0)), d_modulator(d_settings, samples), d_shifted(block_samples),
      d_rotation(block_samples), d_phase(d_fading.uniform(-pi, pi))
{
    if (d_settings.waveform == modulation::qpsk)
        d_phase = 0; // so that the waveform passes through its symbols
    change(scene.emitters[index]);
}

void transmitter::change(const emitter& settings)
{
    if (settings.waveform != d_settings.waveform || settings.bandwidth != d_settings.bandwidth ||
        settings.sweep != d_settings.sweep)
        d_modulator = modulator(settings, d_samples);
    d_settings = settings;
    add_scatter();

    d_routes.clear();
    for (arrival& way : d_settings.arrivals) {
        way.doppler += settings.doppler * unit_direction(way.azimuth_deg, way.elevation_deg).x();
        d_routes.emplace_back(way.delay_samples, way.doppler);
    }
    std::sort(d_routes.begin(), d_routes.end());
    d_routes.erase(std::unique(d_routes.begin(), d_routes.end()), d_routes.end());
    d_history.resize(d_routes.back().first + block_samples);
    d_signatures.resize(d_positions.rows(), static_cast<Eigen::Index>(d_routes.size()));
    aim(0);
}

void transmitter::add_scatter()
{
    const arrival first = d_settings.arrivals.front();
    random_source random = d_paths.branch(std::llround(first.azimuth_deg * 1000));
    random_source delays = random.branch(0);
    const double reach_deg = d_settings.doppler != 0 ? 180 : 90;
    std::vector<arrival> ways(d_settings.scatter);
    double power = 0;
    for (arrival& way : ways) {
        way.azimuth_deg = random.uniform(-reach_deg, reach_deg);
        way.gain = first.gain * random.uniform(0.2, 0.7);
        way.gain *= random.phasor();
        way.delay_samples =
            first.delay_samples + static_cast<int>(delays.bits() % (d_settings.delay_spread + 1));
        power += std::norm(way.gain / first.gain);
    }
    for (arrival& way : ways) {
        if (!std::isnan(d_settings.scatter_db))
            way.gain *= amplitude_of_db(d_settings.scatter_db) / std::sqrt(power);
        d_settings.arrivals.push_back(way);
    }
}

void transmitter::aim(std::uint64_t position)
{
    const double turned_deg = d_settings.drift_deg * static_cast<double>(position);
    d_signatures.setZero();
    for (const arrival& way : d_settings.arrivals) {
        const auto column = std::lower_bound(d_routes.begin(), d_routes.end(),
                                             std::pair(way.delay_samples, way.doppler)) -
                            d_routes.begin();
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

void transmitter::shift(std::uint64_t position, sample* block)
{
    for (int first = 0, count = 0; first < block_samples; first += count) {
        const double offset = d_settings.offset_at(position + first);
        count = block_samples - first;
        while (d_settings.offset_at(position + first + count - 1) != offset)
            --count;
        if (offset != d_rotation_offset)
            for (int t = 0; t < block_samples; ++t)
                d_rotation[t] = sample(std::polar(1.0, 2 * pi * offset * t));
        d_rotation_offset = offset;

        const sample turn(std::polar(1.0, d_phase));
        for (int t = 0; t < count; ++t)
            block[first + t] *= turn * d_rotation[t];
        d_phase = std::remainder(d_phase + 2 * pi * offset * count, 2 * pi);
    }
}

// A radio's power rises and falls over about 2 / bandwidth, so that keying does not splatter.
void transmitter::gate(std::uint64_t position, sample* block) const
{
    const emitter& e = d_settings;
    const double ramp = has_programme(e.waveform) ? 2 / e.bandwidth : 0;
    const auto phase = [&](std::uint64_t at) {
        return e.period > 0 ? (at - e.start) % e.period : at - e.start;
    };
    const auto to_edge = [&](std::uint64_t at) { // of a transmission that is on
        const bool steady = e.duration == 0 || (e.duration == e.period && e.hops.empty());
        return static_cast<double>(steady ? (e.start > 0 ? at - e.start : ~at)
                                          : std::min(phase(at), e.duration - 1 - phase(at)));
    };
    const double share = e.share_on(position, block_samples);
    if (share == 1 && (ramp == 0 || to_edge(position) >= ramp + block_samples))
        return;
    for (int t = 0; t < block_samples; ++t) {
        if (share == 0 || e.share_on(position + t, 1) == 0)
            block[t] = 0;
        else if (const double near = to_edge(position + t); near < ramp)
            block[t] *= static_cast<float>(0.5 - 0.5 * std::cos(pi * (near + 0.5) / ramp));
    }
}

void transmitter::add_paths(std::uint64_t position, sample_matrix& rows, int first, int count)
{
    const sample* newest = d_history.data() + d_history.size() - block_samples;
    for (Eigen::Index j = 0; j < d_signatures.cols(); ++j) {
        const auto [delay, doppler] = d_routes[j];
        const sample* wave = newest + first - delay;
        if (doppler != 0) {
            rotate(wave, doppler, doppler * static_cast<double>(position + first), d_shifted.data(),
                   count);
            wave = d_shifted.data();
        }
        for (Eigen::Index i = 0; i < d_signatures.rows(); ++i)
            add_scaled(wave, d_signatures(i, j), &rows(i, first), count);
    }
}

void transmitter::transmit(std::uint64_t position, sample_matrix& rows, sample* sent)
{
    // A programme waits while its radio is off, which costs nothing.
    if (has_programme(d_settings.waveform) && d_settings.share_on(position, block_samples) == 0) {
        std::fill_n(sent, block_samples, sample(0));
    } else {
        d_modulator.next_block(sent);
        shift(position, sent);
        gate(position, sent);
    }
    sample* newest = std::move(d_history.data() + block_samples,
                               d_history.data() + d_history.size(), d_history.data());
    std::copy_n(sent, block_samples, newest);

    if (!d_settings.fading) {
        if (d_settings.drift_deg != 0)
            aim(position + block_samples / 2);
        add_paths(position, rows, 0, block_samples);
        return;
    }
    for_each_frame_part(position, d_frame_len, [&](int first, int count, int into_frame) {
        if (into_frame == 0) {
            const double norm = d_signatures.norm();
            for (cdouble& entry : d_signatures.reshaped())
                entry = d_fading.gaussian();
            d_signatures *= norm / d_signatures.norm();
        }
        add_paths(position, rows, first, count);
    });
}

std::vector<sample> transmitter::symbols(std::size_t count) const
{
    if (d_settings.waveform != modulation::qpsk)
        refuse("waveform is '", name(d_settings.waveform), "', but only qpsk has symbols");
    random_source random = d_samples;
    std::vector<sample> sent(count);
    std::generate(sent.begin(), sent.end(), [&] { return random.qpsk_symbol(); });
    return sent;
}

} // namespace gr::subspace::simulation
