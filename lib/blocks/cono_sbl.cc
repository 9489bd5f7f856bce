// SPDX-License-Identifier: GPL-3.0-or-later
#include "beamforming/band_ports.h"
#include "per_band.h"
#include "queued_block.h"
#include "recovery/band_recovery.h"

#include <gnuradio/block_detail.h>
#include <gnuradio/buffer_reader.h>
#include <gnuradio/subspace/cono_sbl.h>
#include <gnuradio/subspace/io/report.h>

#include <chrono>

namespace gr::subspace {
namespace {

class cono_sbl_array_impl : public cono_sbl, public queued_block
{
public:
    cono_sbl_array_impl(const antenna_array& array, const recovery_settings& settings)
        : gr::block("cono_sbl", item_signature(1, noise_model(array.size())),
                    item_signature(1, recovery_result(array.size()))),
          d_array(array), d_settings(settings), d_model(array.size()), d_result(array.size()),
          d_band_ports(settings.waveforms), d_bands([this] {
              const extent& span = d_model.sensed.span;
              return band_recovery(d_array, d_settings, span.band, span.bands);
          })
    {
        deepen_outputs(*this, 1, 128);
        message_port_register_out(d_results_port);
    }

    void set_region(const search_region& region) override
    {
        check_searchable(d_array, region);
        const std::lock_guard lock(d_mutex);
        d_settings.region = region;
        for (auto& entry : d_bands)
            entry.second.set_region(region);
    }

    search_region region() const override
    {
        const std::lock_guard lock(d_mutex);
        return d_settings.region;
    }

    std::uint64_t skipped_windows() const override
    {
        const std::lock_guard lock(d_mutex);
        return d_result.skipped_windows;
    }

private:
    using clock = std::chrono::steady_clock;

    // With its input half full, the solver is about to hold up the sensing chain. It then works
    // for a moment only, and skips the rest of the backlog.
    void accept(const gr_vector_int& available, const gr_vector_const_void_star& in) override
    {
        const bool publishes = has_listeners(d_results_port);
        const bool behind = d_settings.live &&
                            2 * available[0] > detail()->input(0)->max_possible_items_available();
        const clock::time_point deadline = clock::now() + std::chrono::milliseconds(2);
        bool solved = false;
        take_items(0, available, in, d_model, [&] {
            check_model(d_model);
            d_result.skipped = behind && solved && d_model.rank > 0 && clock::now() > deadline;
            if (d_result.skipped) {
                clear_result(d_model.sensed, d_result);
                ++d_result.skipped_windows;
            } else {
                d_bands[d_model.sensed.span].recover(d_model, d_result);
                if (d_model.sensed.span.bands > 1)
                    d_band_ports.assign(d_result);
                solved = solved || d_model.rank > 0;
            }
            emit(0, d_result);
            if (publishes)
                message_port_pub(d_results_port, to_pmt(d_result));
        });
    }

    //! Items may come from a file or a socket.
    static void check_model(const noise_model& model)
    {
        const auto channels = static_cast<double>(model.signal.rows());
        require_range("a noise model's rank", model.rank, 0, channels);
        require_range("a noise model's ghost_count", model.heard.ghost_count, 0,
                      static_cast<double>(model.heard.ghosts.cols()));
        require_range("a noise model's echo_count", model.heard.echo_count, 0,
                      model.heard.ghost_count);
        require_range("a noise model's separated_count", model.heard.separated_count, 0,
                      static_cast<double>(model.heard.separated.cols()));
        require_range("a noise model's trained_rank", model.trained_rank, 0, model.rank);
    }

    const pmt::pmt_t d_results_port = pmt::intern("results");
    antenna_array d_array;
    recovery_settings d_settings;
    noise_model d_model;
    recovery_result d_result;
    band_ports d_band_ports;
    per_band<band_recovery> d_bands;
};

} // namespace

cono_sbl::sptr cono_sbl::make(const antenna_array& array, const recovery_settings& settings)
{
    require_range("waveforms", settings.waveforms, 0, max_channels);
    check_searchable(array, settings.region);
    return gnuradio::make_block_sptr<cono_sbl_array_impl>(array, settings);
}

} // namespace gr::subspace
