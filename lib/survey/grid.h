// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "lanes.h"

#include <algorithm>
#include <cstdint>
#include <utility>

//! \file
//! The plane of time and frequency. A row is one spectrum of the filter bank, a cell one bin of a
//! row on all channels, and a tile or box any rectangle of cells. Powers are in units of the noise.

namespace gr::subspace::tiles {

using row = std::int64_t;

template <class Index>
struct range {
    Index begin = 0;
    Index end = 0;

    Index size() const { return std::max<Index>(end - begin, 0); }
    bool empty() const { return end <= begin; }
    bool holds(Index at) const { return begin <= at && at < end; }
    Index middle() const { return (begin + end) / 2; }
    Index nearest(Index to) const { return std::max(begin, std::min(to, end - 1)); }
    range widened(Index by) const { return { begin - by, end + by }; }
    bool operator==(const range& b) const { return begin == b.begin && end == b.end; }
    //! What both hold.
    range operator&(const range& b) const
    {
        return { std::max(begin, b.begin), std::min(end, b.end) };
    }
    //! From the first of either to the last.
    range operator|(const range& b) const
    {
        return { std::min(begin, b.begin), std::max(end, b.end) };
    }
    //! Negative where they overlap.
    Index gap_to(const range& b) const { return std::max(begin, b.begin) - std::min(end, b.end); }
    bool meets(const range& b) const { return gap_to(b) < 0; }
};

using band = range<int>;
using period = range<row>;

struct box {
    band bins;
    period rows;
};

//! The run of values with the largest sum. It is empty if none is positive.
template <class Values>
band best_run(const Values& values)
{
    band best;
    double best_sum = 0;
    double sum = 0;
    for (int k = 0, first = 0; k < values.size(); ++k) {
        sum += values[k];
        if (sum <= 0)
            sum = 0, first = k + 1;
        else if (sum > best_sum)
            best_sum = sum, best = { first, k + 1 };
    }
    return best;
}

inline band groups_of(band bins)
{
    return { bins.begin / group_bins, (bins.end + group_bins - 1) / group_bins };
}

inline band bins_of(int group) { return { group * group_bins, (group + 1) * group_bins }; }

//! 1 in the lanes of a group that lie in the band, and 0 in the others.
inline lanes mask_of(band bins, int group)
{
    const lanes bin = lanes::LinSpaced(0, group_bins - 1) + static_cast<float>(group * group_bins);
    return (bin - static_cast<float>(bins.begin - 1))
        .min(static_cast<float>(bins.end) - bin)
        .max(0.F)
        .min(1.F);
}

//! The independent snapshots in a box. Neighbouring cells share 0.21 of their power, either way.
inline double snapshots_in(double bins, double rows)
{
    const auto along = [](double cells) { return cells / (1.416 - 0.416 / std::max(cells, 1.0)); };
    return along(bins) * along(rows);
}

inline double snapshots_in(const box& area)
{
    return snapshots_in(area.bins.size(), static_cast<double>(area.rows.size()));
}

struct grid {
    //! Row r is centred on sample (r - 2) hop. This is the first that the stream fills.
    static constexpr row first_whole_row = 4;
    static constexpr int slice_rows = 32;
    static constexpr int fewest_bins = 32;
    //! An input shorter than this many times `bins` gets fewer bins.
    static constexpr int shortest_input = 64;

    grid(int channels, double sample_rate, std::uint64_t samples = UINT64_MAX);

    int channels;
    double sample_rate;
    int bins;
    int block_rows; //!< that are analysed together

    int hop() const { return bins / 2; }
    int groups() const { return bins / group_bins; }
    band all_bins() const { return { 0, bins }; }
    double bin_hz() const { return sample_rate / bins; }
    double offset_hz(double bin) const { return (bin - hop()) * bin_hz(); }
    row rows_in(double seconds) const
    {
        return std::max<row>(1, std::llround(seconds * sample_rate / hop()));
    }
    //! The longest pause that does not end a transmission.
    row pause() const { return std::max<row>(rows_in(0.008), 4); }
};

} // namespace gr::subspace::tiles
