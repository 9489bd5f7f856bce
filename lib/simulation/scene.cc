// SPDX-License-Identifier: GPL-3.0-or-later
#include "common/require.h"
#include "disturbance.h"
#include "receiver.h"
#include "transmitter.h"

namespace gr::subspace {

struct scene::state {
    //! Labels of the independent streams of random numbers.
    enum stream : std::uint64_t { radio_stream, burst_stream, path_stream, first_emitter_stream };

    state(const scene_settings& given, const simulation::impairments& faults)
        : settings(given), channels(given.array.size()), hardware(given.seed),
          samples(hardware.branch(~given.take)),
          bursts(faults, channels, given.frame_samples(), hardware.branch(burst_stream),
                 samples.branch(burst_stream)),
          radio(faults, given.array.positions_in_wavelengths(), given.frame_samples(),
                given.noise_power, hardware.branch(radio_stream), samples.branch(radio_stream)),
          block(channels + given.emitters.size(), simulation::block_samples), next(radio.latency())
    {
        for (int i = 0; i < static_cast<int>(given.emitters.size()); ++i) {
            transmitters.emplace_back(given, i, hardware.branch(path_stream),
                                      samples.branch(first_emitter_stream + i));
            if (radio.latency() > 0)
                waveform_delays.emplace_back(std::vector<float>{ 1 }, radio.latency());
        }
    }

    void make_block()
    {
        block.topRows(channels).setZero();
        for (int i = 0; i < static_cast<int>(transmitters.size()); ++i) {
            sample* sent = &block(channels + i, 0);
            transmitters[i].transmit(made, block, sent);
            if (!waveform_delays.empty())
                waveform_delays[i].apply(sent);
        }
        bursts.add(made, block);
        radio.receive(made, block);
        made += simulation::block_samples;
    }

    scene_settings settings;
    int channels;
    simulation::random_source hardware;
    simulation::random_source samples;
    std::vector<simulation::transmitter> transmitters;
    std::vector<simulation::stream_filter> waveform_delays; //!< match the receiver's latency
    simulation::disturbance bursts;
    simulation::receiver radio;
    sample_matrix block; //!< the channels, then the waveforms
    std::uint64_t made = 0;
    std::uint64_t next; //!< skips the receiver's latency, so that schedules are sample-exact
};

scene::scene(const scene_settings& settings)
{
    require_range("emitters", settings.emitters.size(), 0, 1024);
    require_range("frame_len", settings.frame_len, 0, 1 << 30);
    require_range("noise_power", settings.noise_power, 0, 1e20);
    for (const emitter& each : settings.emitters)
        simulation::check_emitter(each, settings.array.size());
    d_state = std::make_unique<state>(settings, simulation::impairments(settings.impairments));
}

scene::scene(scene&&) noexcept = default;
scene& scene::operator=(scene&&) noexcept = default;
scene::~scene() = default;

const scene_settings& scene::settings() const { return d_state->settings; }

void scene::generate(sample* const* rows, int row_count, std::size_t count)
{
    state& s = *d_state;
    require_range("row_count", row_count, 0, static_cast<double>(s.block.rows()));
    for (std::size_t done = 0; done < count;) {
        while (s.next >= s.made)
            s.make_block();
        const std::size_t part = std::min<std::uint64_t>(count - done, s.made - s.next);
        const auto first = static_cast<Eigen::Index>(s.next % simulation::block_samples);
        for (int i = 0; i < row_count; ++i)
            std::copy_n(&s.block(i, first), part, rows[i] + done);
        s.next += part;
        done += part;
    }
}

sample_matrix scene::generate(std::size_t count, bool with_waveforms)
{
    sample_matrix samples(with_waveforms ? d_state->block.rows() : d_state->channels, count);
    std::vector<sample*> rows(samples.rows());
    for (std::size_t i = 0; i < rows.size(); ++i)
        rows[i] = samples.data() + i * count;
    generate(rows.data(), static_cast<int>(rows.size()), count);
    return samples;
}

void scene::set_emitters(const std::vector<emitter>& emitters)
{
    state& s = *d_state;
    if (emitters.size() != s.transmitters.size())
        refuse("emitters holds ", emitters.size(), ", but must keep the ", s.transmitters.size(),
               " that the scene began with");
    for (const emitter& each : emitters)
        simulation::check_emitter(each, s.channels);
    for (std::size_t i = 0; i < emitters.size(); ++i)
        s.transmitters[i].change(emitters[i]);
    s.settings.emitters = emitters;
}

cmatrix scene::signatures() const
{
    cmatrix columns(d_state->channels, d_state->transmitters.size());
    for (Eigen::Index i = 0; i < columns.cols(); ++i)
        columns.col(i) = d_state->transmitters[i].signature();
    return columns;
}

std::vector<sample> scene::symbols(int emitter_index, std::size_t count) const
{
    require_range("emitter", emitter_index, 0,
                  static_cast<double>(d_state->transmitters.size()) - 1);
    return d_state->transmitters[emitter_index].symbols(count);
}

scene scene::quiet() const
{
    scene_settings silent = settings();
    silent.emitters.clear();
    silent.impairments += ",burst:0,jam:0,imp:0,spark:0,agc:0,agcch:0";
    silent.take += std::uint64_t{ 1 } << 32;
    return scene(silent);
}

} // namespace gr::subspace
