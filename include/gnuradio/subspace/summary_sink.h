// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/failure_record.h>
#include <gnuradio/subspace/summary/run_summary.h>
#include <gnuradio/sync_block.h>

namespace gr::subspace {

//! Digests decisions or recovery results, so that a program can look at them at its own pace.
//! The command's summary and the Qt display are built on it.
class summary_sink : virtual public gr::sync_block, virtual public failure_record
{
public:
    using sptr = std::shared_ptr<summary_sink>;

    static constexpr std::size_t max_waiting_changes = 256;

    //! Takes `recovery_result` items if `recovered`, and `decision` items otherwise.
    static sptr make(int channels, bool recovered, bool keep_regions = false);

    //! All that arrived since the last call.
    virtual run_summary take_summary() = 0;

    //! The results since the last call that differ notably from the one reported before them in
    //! their band, up to `max_waiting_changes`.
    virtual std::vector<recovery_result> take_changes() = 0;

    //! Where the latest window ends.
    virtual std::uint64_t samples() const = 0;
};

} // namespace gr::subspace
