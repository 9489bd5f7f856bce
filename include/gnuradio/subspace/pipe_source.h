// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/failure_record.h>
#include <gnuradio/sync_block.h>

namespace gr::subspace {

//! Reads interleaved complex samples from a pipe until it closes, with an output for each channel.
class pipe_source : virtual public gr::sync_block, virtual public failure_record
{
public:
    using sptr = std::shared_ptr<pipe_source>;

    //! `path` is "-" for standard input, and `format` a datatype such as cf32 or cu8.
    static sptr make(const std::string& path, const std::string& format, int channels);

    //! Of an incomplete sample at the end.
    virtual std::size_t bytes_left_over() const = 0;
};

} // namespace gr::subspace
