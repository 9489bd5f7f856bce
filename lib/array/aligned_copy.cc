// SPDX-License-Identifier: GPL-3.0-or-later
#include "aligned_stretches.h"
#include "aligner.h"
#include "step_check.h"

#include <gnuradio/subspace/array/aligned_copy.h>
#include <gnuradio/subspace/interruption.h>

namespace gr::subspace {

void for_each_aligned(const sample_view& samples, const calibration& known, bool realign,
                      double crossing_samples, const stretch_handler& handler)
{
    constexpr int longest_stretch = 8192; // stays in the cache
    const auto n = static_cast<int>(samples.rows());
    const Eigen::Index length = samples.cols();
    known.check(n);
    aligner stream(n, realign);
    stream.set_crossing(crossing_samples);
    stream.set_responses(known.channels);

    std::vector<const sample*> in(n);
    std::vector<sample*> out(n);
    const auto rows_at = [&](const sample_view& from, Eigen::Index start) {
        for (int c = 0; c < n; ++c)
            in[c] = from.row(c).data() + start;
        return in.data();
    };
    sample_matrix padded, corrected;
    slip_change slips{ 0, stream.slips(), stream.exact_slips() };
    Eigen::Index handed = 0;
    std::vector<int> shifts = stream.shifts();
    const auto hand_on_in_place = [&](Eigen::Index end) {
        if (end == handed)
            return;
        for (int c = 0; c < n; ++c)
            in[c] = samples.row(c).data() + handed + shifts[c];
        handler(in.data(), end - handed, slips);
        handed = end;
    };
    for (Eigen::Index done = 0, count = 0; done < length; done += count) {
        check_interruption();
        const auto left = static_cast<int>(
            std::min<Eigen::Index>(length - done, aligner::ahead + longest_stretch));
        stream.prepare(rows_at(samples, done), left);
        count = std::min(longest_stretch, stream.possible_output(left, done + left == length));
        const bool in_place =
            stream.changes_nothing() ||
            (done >= aligner::behind && stream.only_shifts(left, static_cast<int>(count)));
        if (!in_place || stream.exact_slips() != slips.exact_delays)
            hand_on_in_place(done);
        if (stream.exact_slips() != slips.exact_delays) {
            slips = { static_cast<std::uint64_t>(done), stream.slips(), stream.exact_slips() };
            shifts = stream.shifts();
        }
        if (in_place) {
            stream.skip(static_cast<int>(count));
            continue;
        }
        if (done < aligner::behind) { // an early channel is read from before the start
            padded.setZero(n, aligner::behind + left);
            padded.rightCols(done + left) = samples.leftCols(done + left);
        }
        corrected.resize(n, std::min<Eigen::Index>(longest_stretch, length));
        for (int c = 0; c < n; ++c)
            out[c] = corrected.row(c).data();
        stream.correct(done < aligner::behind ? rows_at(padded, aligner::behind)
                                              : rows_at(samples, done),
                       left, static_cast<int>(count), out.data());
        handler(out.data(), count, slips);
        handed = done + count;
    }
    hand_on_in_place(length);
}

aligned_copy::aligned_copy(const sample_view& samples, const calibration& known, bool realign,
                           double crossing_samples)
    : d_given(samples.data(), samples.rows(), samples.cols(), samples.outerStride())
{
    if (known.empty() && (!realign || samples.cols() < 2 * step_check::samples))
        return;
    Eigen::Index done = 0;
    for_each_aligned(
        samples, known, realign, crossing_samples,
        [&](const sample* const* rows, std::size_t count, const slip_change& slips) {
            if (rows[0] == samples.data() && static_cast<Eigen::Index>(count) == samples.cols())
                return;
            d_copy.resize(samples.rows(), samples.cols());
            for (Eigen::Index c = 0; c < samples.rows(); ++c)
                std::copy_n(rows[c], count, &d_copy(c, done));
            const bool slipped = std::any_of(slips.delays.begin(), slips.delays.end(),
                                             [](int delay) { return delay != 0; });
            if (slips.sample_start == static_cast<std::uint64_t>(done) && (done > 0 || slipped))
                d_slips.push_back(slips);
            done += static_cast<Eigen::Index>(count);
        });
}

} // namespace gr::subspace
