// SPDX-License-Identifier: GPL-3.0-or-later
#include "common/require.h"
#include "discard.h"
#include "queued_block.h"
#include "sensing_chain.h"

#include <gnuradio/subspace/beamform.h>
#include <gnuradio/subspace/cono_sbl.h>
#include <gnuradio/subspace/noise_subspace.h>
#include <gnuradio/subspace/recovery.h>
#include <gnuradio/subspace/recovery/items.h>

namespace gr::subspace {
namespace {

class recovery_impl : public recovery
{
public:
    recovery_impl(const antenna_array& array, const sensing_settings& sensing,
                  const recovery_settings& settings)
        : gr::hier_block2("recovery",
                          gr::io_signature::make(array.size(), array.size(), sizeof(sample)),
                          gr::io_signature::makev(
                              1 + settings.waveforms, 1 + settings.waveforms,
                              { item_bytes(recovery_result(array.size())), sizeof(sample) })),
          d_noise(noise_subspace::make(array.size(), settings.training)),
          d_solver(cono_sbl::make(array, settings)),
          d_chain(*this, array.size(), sensing, settings.waveforms > 0, settings.live)
    {
        if (sensing.average == averaging::block)
            d_chain.frames->pool_statistics();
        connect(d_chain.frames, 1, d_noise, 0);
        connect(d_chain.fit, 0, d_noise, 1);
        connect(d_noise, 0, d_solver, 0);
        connect(d_solver, 0, self(), 0);
        pass_messages_in(*this, "train", d_noise);
        pass_messages_out(*this, "results", d_solver);
        if (settings.waveforms > 0)
            add_beamform(array.size(), settings.waveforms);
        else
            connect(d_solver, 0, gnuradio::make_block_sptr<discard>(d_solver->output_signature()),
                    0);
    }

    void learn_noise(int windows) override { d_chain.frames->learn_noise(windows); }
    void set_tolerance_db(double value) override { d_chain.frames->set_tolerance_db(value); }
    void set_false_alarm(double value) override { d_chain.frames->set_false_alarm(value); }
    void set_frequency(double value) override { d_chain.set_frequency(value); }
    void set_tune(double value) override { d_chain.tuning_block().set_tune(value); }
    void set_bandwidth(double value) override { d_chain.tuning_block().set_bandwidth(value); }
    void train(int windows) override { d_noise->train(windows); }
    void set_training(const training_data& training) override { d_noise->set_training(training); }
    void set_region(const search_region& region) override { d_solver->set_region(region); }
    search_region region() const override { return d_solver->region(); }
    std::uint64_t skipped_windows() const override { return d_solver->skipped_windows(); }

    std::string failure() const override
    {
        for (const std::string& reason :
             { d_chain.failure(), d_noise->failure(), d_solver->failure() })
            if (!reason.empty())
                return reason;
        return d_beamform ? d_beamform->failure() : std::string();
    }

private:
    void add_beamform(int channels, int waveforms)
    {
        d_beamform = beamform::make(channels, waveforms);
        for (int port = 0; port < channels; ++port)
            connect(d_chain.samples(), port, d_beamform, port);
        connect(d_solver, 0, d_beamform, channels);
        const auto unused = gnuradio::make_block_sptr<discard>(d_beamform->output_signature());
        for (int port = 0; port < waveforms; ++port) {
            connect(d_beamform, port, self(), 1 + port);
            connect(d_beamform, port, unused, port);
        }
    }

    noise_subspace::sptr d_noise;
    cono_sbl::sptr d_solver;
    sensing_chain d_chain;
    beamform::sptr d_beamform;
};

} // namespace

recovery::sptr recovery::make(const antenna_array& array, const sensing_settings& sensing,
                              const recovery_settings& settings)
{
    sensing_settings resolved = sensing.resolved(array.size());
    resolved.array = array;
    resolved.assumed_frequency_hz = array.frequency_hz();
    require_range("waveforms", settings.waveforms, 0, max_channels);
    return gnuradio::make_block_sptr<recovery_impl>(resolved.calibration.applied_to(array),
                                                    resolved, settings);
}

} // namespace gr::subspace
