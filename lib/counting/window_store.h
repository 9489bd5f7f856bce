// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "common/scratch.h"

#include <gnuradio/subspace/types.h>

#include <vector>

namespace gr::subspace {

//! Room for one window of every channel in every band. Takes no memory until it is used.
class window_store
{
public:
    window_store(int channels, int bands, std::size_t length)
        : d_channels(channels), d_count(static_cast<std::size_t>(channels) * bands),
          d_stride(row_stride(length))
    {
    }

    sample* const* rows(int band)
    {
        if (d_rows.empty()) {
            auto* next =
                static_cast<sample*>(d_memory.reserve(d_count * d_stride * sizeof(sample)));
            for (std::size_t row = 0; row < d_count; ++row)
                d_rows.push_back(next + row * d_stride);
        }
        return &d_rows[static_cast<std::size_t>(band) * d_channels];
    }

    //! Samples from a channel's row in one band to its row in the next.
    std::size_t band_stride() const { return d_stride * d_channels; }

private:
    int d_channels;
    std::size_t d_count;
    std::size_t d_stride;
    scratch d_memory;
    std::vector<sample*> d_rows;
};

} // namespace gr::subspace
