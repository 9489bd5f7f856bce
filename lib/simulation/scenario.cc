// SPDX-License-Identifier: GPL-3.0-or-later
#include "common/require.h"
#include "impairments.h"
#include "signals.h"

#include <gnuradio/subspace/simulation/scene.h>

namespace gr::subspace {

namespace {

std::vector<emitter> orthogonal_emitters(int channels, int sources, std::uint64_t seed)
{
    simulation::random_source random = simulation::random_source(~seed);
    std::vector<emitter> emitters(sources);
    for (int j = 0; j < sources; ++j) {
        cvector& signature = emitters[j].arrivals[0].signature;
        signature.resize(channels);
        random.fill_gaussian(signature);
        for (int i = 0; i < j; ++i) {
            const cvector& earlier = emitters[i].arrivals[0].signature;
            signature -= earlier.dot(signature) * earlier;
        }
        signature.normalize();
    }
    return emitters;
}

//! Makes all the emitters arrivals of the first, each at the power it had.
void merge_emitters(std::vector<emitter>& emitters, int samples_apart)
{
    if (emitters.empty())
        return;
    for (int j = 1; j < static_cast<int>(emitters.size()); ++j) {
        emitters[0].arrivals.push_back(emitters[j].arrivals[0]);
        emitters[0].arrivals.back().delay_samples = j * samples_apart;
    }
    emitters[0].power_db += 10 * std::log10(emitters.size());
    emitters.resize(1);
}

//! Gives each emitter eight more paths, together 6 dB under the first, as a moving array hears
//! them.
void add_fading_paths(std::vector<emitter>& emitters, double doppler, std::uint64_t seed)
{
    constexpr int paths = 8;
    simulation::random_source random = simulation::random_source(~seed).branch(paths);
    for (emitter& each : emitters) {
        each.arrivals.resize(1 + paths, each.arrivals[0]);
        for (int k = 0; k <= paths; ++k) {
            arrival& way = each.arrivals[k];
            way.doppler = doppler * random.phasor().real();
            if (k == 0)
                continue;
            random.fill_gaussian(way.signature);
            way.signature.normalize();
            way.gain = 0.5 / std::sqrt(paths);
        }
    }
}

//! Applies what a term says of the sources, and leaves in it what it says of the receiver.
void shape_sources(simulation::named_term& term, scene_settings& settings)
{
    const double array_gain_db = 10 * std::log10(settings.array.size());
    std::vector<emitter>& all = settings.emitters;
    emitter nobody;
    emitter& first = all.empty() ? nobody : all.front();

    if (term.name == "iq" && term.values.size() == 1) {
        for (emitter& each : all)
            each.power_db = term.values[0] - array_gain_db;
        term.values.clear();
    } else if (term.name == "q8" && term.values.size() == 2) {
        first.power_db = term.values[1] - array_gain_db;
        term.values.pop_back();
    } else if (term.name == "skew") {
        first.power_db = 33 - array_gain_db;
        first.bandwidth = 0.5;
    } else if (term.name == "range") {
        first.power_db = 50 - array_gain_db;
        term = { "ideal", {} };
    } else if (term.name == "multi" || term.name == "echo") {
        const double apart = term.values.empty() ? 3 : term.values[0];
        merge_emitters(
            all, term.name == "echo" ? static_cast<int>(require_range("echo", apart, 0, 4096)) : 0);
        term = { "ideal", {} };
    } else if (term.name == "doppler") {
        constexpr double car = 20.0 / 48000; // 50 km/h at 434 MHz, in a voice channel
        add_fading_paths(all, term.values.empty() ? car : term.values[0], settings.seed);
        term = { "ideal", {} };
    } else if (term.name == "duty" && term.values.size() == 1) {
        const double frame_len = settings.frame_samples();
        require_range("duty", term.values[0], 1, simulation::frames_per_cycle);
        for (emitter& each : all) {
            each.duration = static_cast<std::uint64_t>(term.values[0] * frame_len);
            each.period = static_cast<std::uint64_t>(simulation::frames_per_cycle * frame_len);
        }
        term = { "ideal", {} };
    } else if (term.name == "fade") {
        for (emitter& each : all)
            each.fading = true;
        term = { "ideal", {} };
    }
}

} // namespace

scene_settings scenario(const std::string& names, int channels, int sources, std::uint64_t seed,
                        double snr_db, int frame_len)
{
    scene_settings settings(antenna_array::ula(channels, 0.5));
    settings.seed = seed;
    settings.frame_len = frame_len;
    settings.emitters =
        orthogonal_emitters(channels, require_range("sources", sources, 0, channels), seed);
    for (emitter& each : settings.emitters)
        each.power_db = snr_db - 10 * std::log10(channels);

    for (simulation::named_term& term : simulation::split_terms(names)) {
        shape_sources(term, settings);
        settings.impairments += "," + term.name;
        for (const double value : term.values)
            settings.impairments += text(":", value);
    }
    return settings;
}

} // namespace gr::subspace
