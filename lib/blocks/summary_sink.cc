// SPDX-License-Identifier: GPL-3.0-or-later
#include "attempt.h"

#include <gnuradio/io_signature.h>
#include <gnuradio/subspace/sensing/settings.h>
#include <gnuradio/subspace/summary_sink.h>

#include <utility>

namespace gr::subspace {

namespace {

class summary_sink_impl : public summary_sink, attempting
{
public:
    summary_sink_impl(int channels, bool recovered, bool keep_regions, int item_bytes)
        : gr::sync_block("summary_sink", gr::io_signature::make(1, 1, item_bytes),
                         gr::io_signature::make(0, 0, 0)),
          d_recovered(recovered), d_item_bytes(item_bytes), d_result(channels),
          d_blank(channels, keep_regions), d_summary(d_blank)
    {
    }

    run_summary take_summary() override
    {
        const std::lock_guard lock(d_mutex);
        return std::exchange(d_summary, d_blank);
    }

    std::vector<recovery_result> take_changes() override
    {
        const std::lock_guard lock(d_mutex);
        return std::exchange(d_changes, {});
    }

    std::uint64_t samples() const override
    {
        const std::lock_guard lock(d_mutex);
        return d_result.sensed.span.sample_start + d_result.sensed.span.sample_count;
    }

    int work(int count, gr_vector_const_void_star& in, gr_vector_void_star& /*out*/) override
    {
        const std::lock_guard lock(d_mutex);
        const bool digested = attempt(d_logger, [&] {
            for (int i = 0; i < count; ++i)
                digest(static_cast<const char*>(in[0]) + i * d_item_bytes);
        });
        return digested ? count : WORK_DONE;
    }

private:
    void digest(const char* item)
    {
        if (d_recovered)
            read_item(item, d_result);
        else
            read_item(item, d_result.sensed);
        d_summary.add(d_result);
        if (d_changes.size() == max_waiting_changes)
            return;

        const auto [reported, first] = d_reported.try_emplace(d_result.sensed.span.band, d_result);
        if (first || differs_notably(reported->second, d_result)) {
            reported->second = d_result;
            d_changes.push_back(d_result);
        }
    }

    mutable std::mutex d_mutex;
    const bool d_recovered;
    const std::size_t d_item_bytes;
    recovery_result d_result;
    const run_summary d_blank;
    run_summary d_summary;
    std::map<int, recovery_result> d_reported; //!< by band
    std::vector<recovery_result> d_changes;
};

} // namespace

summary_sink::sptr summary_sink::make(int channels, bool recovered, bool keep_regions)
{
    const recovery_result blank(checked_channels(channels));
    const auto bytes = static_cast<int>(recovered ? item_size(blank) : item_size(blank.sensed));
    return gnuradio::make_block_sptr<summary_sink_impl>(channels, recovered, keep_regions, bytes);
}

} // namespace gr::subspace
