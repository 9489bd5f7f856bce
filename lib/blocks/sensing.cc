// SPDX-License-Identifier: GPL-3.0-or-later
#include "discard.h"
#include "sensing_chain.h"

#include <gnuradio/subspace/sensing.h>
#include <gnuradio/subspace/sensing/items.h>

namespace gr::subspace {
namespace {

class sensing_impl : public sensing
{
public:
    sensing_impl(int channels, const sensing_settings& settings)
        : gr::hier_block2("sensing", gr::io_signature::make(channels, channels, sizeof(sample)),
                          gr::io_signature::makev(
                              outputs, outputs,
                              { static_cast<int>(item_size(decision(channels))), sizeof(float) })),
          d_chain(*this, channels, settings)
    {
        const auto unused = gnuradio::make_block_sptr<discard>(output_signature());
        for (int port = 0; port < outputs; ++port) {
            connect(d_chain.fit, port, self(), port);
            connect(d_chain.fit, port, unused, port);
        }
    }

    void learn_noise(int windows) override { d_chain.frames->learn_noise(windows); }
    void set_tolerance_db(double value) override { d_chain.frames->set_tolerance_db(value); }
    void set_false_alarm(double value) override { d_chain.frames->set_false_alarm(value); }
    void set_frequency(double value) override { d_chain.set_frequency(value); }
    void set_tune(double value) override { d_chain.tuning_block().set_tune(value); }
    void set_bandwidth(double value) override { d_chain.tuning_block().set_bandwidth(value); }
    std::string failure() const override { return d_chain.failure(); }

private:
    static constexpr int outputs = 4;

    sensing_chain d_chain;
};

} // namespace

sensing::sptr sensing::make(int channels, const sensing_settings& settings)
{
    return gnuradio::make_block_sptr<sensing_impl>(channels, settings.resolved(channels));
}

} // namespace gr::subspace
