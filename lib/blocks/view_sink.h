// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "attempt.h"

#include <gnuradio/io_signature.h>
#include <gnuradio/subspace/field/sighting.h>
#include <gnuradio/subspace/sensing/settings.h>
#include <gnuradio/sync_block.h>

namespace gr::subspace {

//! A sink for what is on the air: Recovery's results on its optional input, or Survey's messages.
class view_sink : virtual public gr::sync_block, protected attempting
{
public:
    static io_signature::sptr results_of(int channels)
    {
        return io_signature::make(
            0, 1, static_cast<int>(item_size(recovery_result(checked_channels(channels)))));
    }

    int work(int count, gr_vector_const_void_star& in, gr_vector_void_star& /*out*/) override
    {
        const std::size_t size = input_signature()->sizeof_stream_item(0);
        const bool seen = attempt(d_logger, [&] {
            for (int k = 0; k < count && !in.empty(); ++k) {
                read_item(static_cast<const char*>(in[0]) + k * size, d_result);
                if (!d_result.skipped)
                    see(view_of(d_result), &d_result.sensed.span);
            }
        });
        return seen ? count : WORK_DONE;
    }

protected:
    explicit view_sink(int channels) : d_result(channels)
    {
        const pmt::pmt_t port = pmt::intern("live");
        message_port_register_in(port);
        set_msg_handler(port, [this](const pmt::pmt_t& live) {
            attempt(d_logger, [&] { see(view_of(live), nullptr); });
        });
    }

    //! `band` is null for a view of the whole stream.
    virtual void see(air_view view, const extent* band) = 0;

private:
    recovery_result d_result;
};

} // namespace gr::subspace
