// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/types.h>

#include <algorithm>
#include <cstdint>

namespace gr::subspace {

//! The newest stretch of some streams, each in one piece, addressed by position in the stream.
class sample_queue
{
public:
    //! It begins with `lead_in` zeros, which lie before position 0.
    sample_queue(int channels, int lead_in)
        : d_rows(sample_matrix::Zero(channels, lead_in)), d_origin(-lead_in), d_begin(-lead_in)
    {
    }

    int channels() const { return static_cast<int>(d_rows.rows()); }
    std::int64_t begin() const { return d_begin; }
    std::int64_t end() const { return d_end; }

    //! Valid until the queue next grows.
    sample* at(int channel, std::int64_t position)
    {
        return d_rows.data() + channel * d_rows.cols() + (position - d_origin);
    }

    sample_view view(std::int64_t first, std::int64_t count) const
    {
        return d_rows.middleCols(first - d_origin, count);
    }

    //! Adds `count` samples that are yet to be written, and returns the position of the first.
    std::int64_t grow(std::int64_t count)
    {
        if (const std::int64_t held = d_end - d_begin; d_end + count > d_origin + d_rows.cols()) {
            // Room to spare makes moves rare, but a long window cannot afford much.
            const std::int64_t room =
                held + count + std::max(held / 4, std::min<std::int64_t>(2 * held, 1 << 18));
            sample_matrix larger(room > d_rows.cols() ? channels() : 0, room);
            sample_matrix& target = larger.size() > 0 ? larger : d_rows;
            for (int c = 0; c < channels(); ++c)
                std::copy_n(at(c, d_begin), held, target.row(c).data());
            if (larger.size() > 0)
                d_rows.swap(larger);
            d_origin = d_begin;
        }
        d_end += count;
        return d_end - count;
    }

    //! Appends in[c][first...], or zeros if `in` is null.
    void append(const sample* const* in, std::size_t first, std::int64_t count)
    {
        const std::int64_t start = grow(count);
        for (int c = 0; c < channels(); ++c) {
            if (in != nullptr)
                std::copy_n(in[c] + first, count, at(c, start));
            else
                std::fill_n(at(c, start), count, sample());
        }
    }

    void drop_before(std::int64_t position) { d_begin = std::clamp(position, d_begin, d_end); }

    //! Forgets all; the next sample is at `position`.
    void restart_at(std::int64_t position) { d_origin = d_begin = d_end = position; }

private:
    sample_matrix d_rows;
    std::int64_t d_origin; //!< the position of column 0
    std::int64_t d_begin;
    std::int64_t d_end = 0;
};

} // namespace gr::subspace
