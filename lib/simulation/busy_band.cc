// SPDX-License-Identifier: GPL-3.0-or-later
#include "signals.h"

#include <gnuradio/subspace/simulation/scene.h>

#include <array>

namespace gr::subspace {

namespace {

constexpr double busy_rate = 2.4e6;

struct station {
    modulation waveform;
    double offset_hz;
    double bandwidth_hz;
    double snr_db; //!< within the bandwidth
    double start_s;
    double duration_s;
    double period_s;
};

constexpr std::array<station, 10> stations{ {
    { modulation::voice, 300e3, 12.5e3, 45, 0.1, 1.2, 2 },       // a handheld nearby
    { modulation::voice, 300e3, 12.5e3, 30, 0.55, 1.1, 2 },      // another, doubling with it
    { modulation::am, -412e3, 6e3, 12, 0, 0, 0 },                // steady
    { modulation::fsk, -150e3, 12.5e3, 25, 0.01, 0.0275, 0.06 }, // one TDMA slot of two
    { modulation::ook, 130e3, 6e3, 28, 0.2, 0.02, 0.43 },        // a key fob
    { modulation::fsk, -650e3, 12.5e3, 22, 0, 0.05, 0.05 },      // the hopper
    { modulation::ofdm, 700e3, 400e3, 15, 0, 0, 0 },
    { modulation::voice, 760e3, 12.5e3, 25, 0.3, 0, 0 },         // inside the OFDM signal
    { modulation::chirp, -900e3, 125e3, 0, 0.4, 0.3, 1.5 },      // LoRa, at the noise
    { modulation::pulse, 0, busy_rate, 15, 0.15, 120e-6, 0.31 }, // a transponder
} };
constexpr std::size_t hopper = 5;
constexpr int hop_channels = 16;

template <class Value>
void shuffle(std::vector<Value>& values, simulation::random_source& random)
{
    for (std::size_t i = values.size(); i > 1; --i)
        std::swap(values[i - 1], values[random.bits() % i]);
}

} // namespace

std::vector<emitter> busy_band(std::uint64_t seed)
{
    simulation::random_source random = simulation::random_source(seed).branch(stations.size());
    const double sector_deg = 360.0 / stations.size();
    std::vector<double> azimuths;
    for (std::size_t i = 0; i < stations.size(); ++i)
        azimuths.push_back(sector_deg * (static_cast<double>(i) + random.uniform(0.2, 0.8)) - 180);
    shuffle(azimuths, random);

    const double detuning_hz = random.uniform(-20e3, 20e3);
    const auto samples = [](double seconds) { return std::llround(seconds * busy_rate); };
    std::vector<emitter> emitters;
    for (const station& each : stations) {
        emitter made;
        made.waveform = each.waveform;
        made.arrivals[0].azimuth_deg = std::round(azimuths[emitters.size()]);
        made.bandwidth = each.bandwidth_hz / busy_rate;
        made.power_db = each.snr_db + 10 * std::log10(made.occupied_bandwidth());
        made.offset = made.bandwidth < 1 ? (each.offset_hz + detuning_hz) / busy_rate : 0;
        made.start = samples(each.start_s * random.uniform(0.8, 1.2));
        made.duration = samples(each.duration_s);
        made.period = samples(each.period_s);
        emitters.push_back(made);
    }
    for (int k = 0; k < hop_channels; ++k)
        emitters[hopper].hops.push_back((k - 0.5 * (hop_channels - 1)) * 12.5e3 / busy_rate);
    shuffle(emitters[hopper].hops, random);
    return emitters;
}

} // namespace gr::subspace
