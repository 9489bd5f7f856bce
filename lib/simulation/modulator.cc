// SPDX-License-Identifier: GPL-3.0-or-later
#include "modulator.h"

#include <algorithm>

namespace gr::subspace::simulation {

namespace {

// With these shares of its bandwidth, about 99 % of an FM signal's power lies inside it.
constexpr double fm_message_share = 0.25;
constexpr double fm_deviation_share = 1.0 / 6;

} // namespace

// Noise, too, is made of pulses at a low rate, so that a narrow emitter costs no more than a wide
// one. Its pulses pass less than that rate, which keeps it stationary.
// A programme runs at four or more times its bandwidth, and its samples are the pulses' sizes.
modulator::modulator(const emitter& settings, const random_source& random)
    : d_kind(settings.waveform), d_bandwidth(settings.bandwidth), d_random(random)
{
    if (d_kind == modulation::tone)
        return;
    const bool qpsk = d_kind == modulation::qpsk;
    double width = d_kind == modulation::fm ? d_bandwidth * fm_message_share : d_bandwidth;
    int step = std::max(1, static_cast<int>(qpsk ? std::round(1 / width) : 0.8 / width));
    if (has_programme(d_kind)) {
        step = std::max(1, static_cast<int>(0.25 / width));
        width = 1.0 / step;
        d_programme = make_programme(d_kind, d_bandwidth * step, settings.sweep / step, random);
    }
    const std::vector<float> pulse = qpsk ? root_raised_cosine_taps(step) : low_pass_taps(width);

    const int batch = step <= 4 ? 256 : 32;
    for (int phase = 0; phase < step; ++phase) {
        std::vector<float> taps;
        for (std::size_t k = phase; k < pulse.size(); k += step)
            taps.push_back(pulse[k] * std::sqrt(static_cast<float>(step)));
        d_phases.emplace_back(taps, 0, batch);
    }
    d_symbols.resize(batch);
    d_filtered.resize(batch);
    d_shaped.resize(d_symbols.size() * step);
    d_read = d_shaped.size();

    // QPSK starts at its first symbol's peak, and noise once the filter is full.
    std::vector<sample> run_up(qpsk ? pulse.size() / 2 : pulse.size());
    read_pulses(run_up.data(), run_up.size());
}

void modulator::shape_batch()
{
    if (d_programme)
        std::generate(d_symbols.begin(), d_symbols.end(), std::ref(d_programme));
    else if (d_kind == modulation::qpsk)
        std::generate(d_symbols.begin(), d_symbols.end(), [&] { return d_random.qpsk_symbol(); });
    else
        d_random.fill_gaussian(d_symbols.data(), d_symbols.size());
    for (std::size_t phase = 0; phase < d_phases.size(); ++phase) {
        d_filtered = d_symbols;
        d_phases[phase].apply(d_filtered.data());
        for (std::size_t k = 0; k < d_filtered.size(); ++k)
            d_shaped[k * d_phases.size() + phase] = d_filtered[k];
    }
    d_read = 0;
}

void modulator::read_pulses(sample* out, std::size_t count)
{
    while (count > 0) {
        if (d_read == d_shaped.size())
            shape_batch();
        const std::size_t part = std::min(count, d_shaped.size() - d_read);
        out = std::copy_n(d_shaped.data() + d_read, part, out);
        d_read += part;
        count -= part;
    }
}

void modulator::next_block(sample* out)
{
    if (d_kind == modulation::tone) {
        std::fill_n(out, block_samples, sample(1));
        return;
    }
    read_pulses(out, block_samples);
    if (d_kind != modulation::fm)
        return;
    const double radians_per_unit = 2 * pi * std::sqrt(2.0) * fm_deviation_share * d_bandwidth;
    for (int t = 0; t < block_samples; ++t) {
        d_fm_phase += radians_per_unit * out[t].real();
        out[t] = std::polar(1.F, static_cast<float>(d_fm_phase));
    }
    d_fm_phase = std::remainder(d_fm_phase, 2 * pi);
}

} // namespace gr::subspace::simulation
