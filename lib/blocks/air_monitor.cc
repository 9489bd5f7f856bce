// SPDX-License-Identifier: GPL-3.0-or-later
#include "view_sink.h"

#include <gnuradio/subspace/air_monitor.h>

#include <map>
#include <utility>

namespace gr::subspace {

namespace {

class air_monitor_impl final : public air_monitor, view_sink
{
public:
    explicit air_monitor_impl(int channels)
        : gr::sync_block("air_monitor", results_of(channels), io_signature::make(0, 0, 0)),
          view_sink(channels)
    {
    }

    std::optional<air_view> take_view() override
    {
        const std::lock_guard lock(d_mutex);
        for (auto& entry : std::exchange(d_latest, {}))
            d_view->sightings.push_back(std::move(entry.second));
        return std::exchange(d_view, std::nullopt);
    }

private:
    static constexpr std::size_t most_sightings = 4096; //!< while nobody takes them

    void see(air_view view, const extent* band) override
    {
        const std::lock_guard lock(d_mutex);
        const std::size_t bins = band ? band->bands : view.spectrum_db.size();
        if (!d_view || d_view->spectrum_db.size() != bins ||
            view.sample_start < d_view->sample_start ||
            std::abs(view.frequency_hz - d_view->frequency_hz) > 1 ||
            d_latest.size() > most_sightings) {
            d_view = view;
            d_view->sightings.clear();
            d_view->spectrum_db.resize(bins);
            d_latest.clear();
        }
        d_view->sample_count = view.sample_start + view.sample_count - d_view->sample_start;
        d_view->full |= view.full;
        std::vector<float>& levels = d_view->spectrum_db;
        for (std::size_t bin = 0; bin < view.spectrum_db.size(); ++bin)
            levels[bin] = std::max(levels[bin], view.spectrum_db[bin]);
        for (sighting& seen : view.sightings) {
            if (band && band->band < bins)
                levels[band->band] =
                    std::max(levels[band->band], static_cast<float>(seen.power_db));
            // A hopper is one emitter on several frequencies.
            d_latest[{ seen.id, std::fmax(std::round(seen.offset_hz / seen.bandwidth_hz / 2),
                                          -1e9) }] = std::move(seen);
        }
    }

    std::mutex d_mutex;
    std::optional<air_view> d_view;
    std::map<std::pair<std::uint64_t, double>, sighting> d_latest;
};

} // namespace

air_monitor::sptr air_monitor::make(int channels)
{
    return gnuradio::make_block_sptr<air_monitor_impl>(channels);
}

} // namespace gr::subspace
