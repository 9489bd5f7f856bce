// SPDX-License-Identifier: GPL-3.0-or-later
#include "aligner.h"
#include "common/require.h"

#include <gnuradio/subspace/array/aligned_copy.h>

namespace gr::subspace {

aligned_copy::aligned_copy(const sample_view& samples, const calibration& known, bool realign,
                           double crossing_samples)
    : d_given(samples.data(), samples.rows(), samples.cols(), samples.outerStride())
{
    if (known.empty() && (!realign || find_slips(samples, crossing_samples).empty()))
        return;
    const auto n = static_cast<int>(samples.rows());
    aligner stream(n, realign);
    known.check(n);
    stream.set_crossing(crossing_samples);
    stream.set_responses(known.channels);

    const Eigen::Index length = samples.cols();
    sample_matrix padded(n, aligner::behind + length);
    padded << sample_matrix::Zero(n, aligner::behind), samples;
    d_copy.resize(n, length);
    std::vector<const sample*> in(n);
    std::vector<sample*> out(n);
    std::vector<int> delays(n);
    for (Eigen::Index done = 0; done < length;) {
        for (int c = 0; c < n; ++c) {
            in[c] = &padded(c, aligner::behind + done);
            out[c] = &d_copy(c, done);
        }
        const auto left = static_cast<int>(std::min<Eigen::Index>(length - done, 1 << 20));
        stream.prepare(in.data(), left);
        if (stream.slips() != delays) {
            delays = stream.slips();
            d_slips.push_back({ static_cast<std::uint64_t>(done), delays, stream.exact_slips() });
        }
        const int count = stream.possible_output(left, done + left == length);
        stream.correct(in.data(), left, count, out.data());
        done += count;
    }
}

} // namespace gr::subspace
