// SPDX-License-Identifier: GPL-3.0-or-later
#include "excerpt.h"

#include "common/dense.h"
#include "simd/dispatch.h"
#include "simd/recovery_kernels.h"
#include "simd/waveform_kernels.h"

#include <algorithm>
#include <cmath>

namespace gr::subspace {
namespace {

//! A step at an end would be a wideband copy of the strongest signal.
void taper(Eigen::Ref<sample_matrix> piece)
{
    const Eigen::Index ramp = std::min<Eigen::Index>(24, piece.cols() / 8);
    for (Eigen::Index t = 0; t < ramp; ++t) {
        const float x = (static_cast<float>(t) + 0.5F) / static_cast<float>(ramp);
        piece.col(t) *= x * x * (3 - 2 * x);
        piece.col(piece.cols() - 1 - t) *= x * x * (3 - 2 * x);
    }
}

//! Sets sums[k] to the sum of a(t + lag + k step) conj(b(t)), where both lie within `length`.
void correlate(const sample* a, Eigen::Index step, Eigen::Index count, const sample* b,
               Eigen::Index length, int lag, cdouble* sums)
{
    static const auto kernel = simd::kernels<simd::waveform_kernels>().correlate;
    kernel(reinterpret_cast<const float*>(a + std::max(lag, 0)), step, static_cast<int>(count),
           reinterpret_cast<const float*>(b + std::max(-lag, 0)),
           std::max<Eigen::Index>(length - std::abs(lag), 0), reinterpret_cast<double*>(sums));
}

} // namespace

excerpt::excerpt(const measured_window& window, const typical_frames& typical, shape cut)
    : d_window(window), d_typical(typical), d_piece(std::min(window.samples.length, longest))
{
    if (!is_whole() && cut == pieces) {
        d_pieces = 8;
        d_piece = 512;
    } else if (!is_whole() && cut == thinned) {
        d_stride = window.samples.length / (longest / 2);
        d_piece = window.samples.length / d_stride;
    }
    if (cut != stretch)
        return;
    // Gain steps move a DC offset by about its size. What moves the frames' means by more is a
    // narrow signal, whose late echoes would no longer match it if they were taken off.
    cvector sum = cvector::Zero(window.channels());
    double squares = 0;
    for (const int frame : window.usable) {
        sum += window.frames[frame].dc;
        squares += window.frames[frame].dc.squaredNorm();
    }
    const auto frames = static_cast<double>(window.usable.size());
    const double if_white = window.pooled.trace().real() / window.frame_length() * frames;
    if (squares > 3 * sum.squaredNorm() / frames && squares > 2 * if_white)
        d_dc = sum / frames;
}

Eigen::Index excerpt::run_length() const
{
    return static_cast<Eigen::Index>(
        std::min(d_piece, d_window.samples.frame_length(0) / d_stride));
}

sample_matrix excerpt::beams(const cmatrix& weights) const
{
    const sample_window& samples = d_window.samples;
    std::vector<int> used; // the others may hold NaN
    for (int i = 0; i < weights.cols(); ++i)
        if (!weights.col(i).isZero(0))
            used.push_back(i);
    // A last row of ones takes off the DC.
    static const std::vector<sample> ones(longest, 1);
    Eigen::MatrixXcf rounded(used.size() + 1, weights.rows());
    rounded.topRows(used.size()) = weights(Eigen::indexing::all, used).adjoint().cast<sample>();
    std::vector<const sample*> rows(used.size() + 1, ones.data());
    sample_matrix gathered(d_stride > 1 ? used.size() : 0, d_piece);
    cvector offsets(weights.rows());

    sample_matrix beams(weights.rows(), d_pieces * d_piece);
    for (std::size_t at = 0; at < d_pieces * d_piece;) {
        const std::size_t spare = samples.length / d_pieces - d_piece * d_stride;
        const std::size_t from =
            samples.length * (at / d_piece) / d_pieces + spare / 2 + at % d_piece * d_stride;
        const auto frame = static_cast<int>(((from + 1) * samples.frames - 1) / samples.length);
        const auto count = static_cast<Eigen::Index>(std::min(
            d_piece - at % d_piece, (samples.frame_start(frame + 1) - from - 1) / d_stride + 1));
        for (std::size_t k = 0; k < used.size(); ++k) {
            rows[k] = samples.channels[used[k]] + samples.offset + from;
            if (d_stride > 1) {
                sample* const row = gathered.row(static_cast<Eigen::Index>(k)).data();
                for (Eigen::Index t = 0; t < count; ++t)
                    row[t] = rows[k][t * d_stride];
                rows[k] = row;
            }
        }
        set_product(offsets, weights, dc(frame));
        rounded.bottomRows(1) = -offsets.adjoint().cast<sample>();
        auto part = beams.middleCols(static_cast<Eigen::Index>(at), count);
        if (d_typical.includes[frame] != 0)
            combine_rows(rows.data(), rounded, part);
        else
            part.setZero();
        at += count;
    }
    const auto piece = static_cast<Eigen::Index>(d_piece);
    for (Eigen::Index at = 0; at < beams.cols(); at += piece)
        taper(beams.middleCols(at, piece));
    return beams;
}

void combine_rows(const sample* const* rows, const Eigen::MatrixXcf& weights,
                  Eigen::Ref<sample_matrix> out)
{
    static const auto kernel = simd::kernels<simd::recovery_kernels>().combine;
    kernel({ reinterpret_cast<const float* const*>(rows),
             reinterpret_cast<const float*>(weights.data()), static_cast<int>(weights.rows()),
             static_cast<int>(out.cols()), reinterpret_cast<float*>(out.data()),
             static_cast<int>(out.rows()), out.outerStride() });
}

sample_matrix mix_rows(const cmatrix& weights, const sample_matrix& rows)
{
    sample_matrix mixed(weights.rows(), rows.cols());
    combine_rows(row_pointers(rows).data(), weights.adjoint().cast<sample>(), mixed);
    return mixed;
}

cdouble lag_product(const waveform& a, const waveform& b, int lag)
{
    cdouble sum = 0;
    correlate(a.data(), 0, 1, b.data(), a.size(), lag, &sum);
    return sum / static_cast<double>(a.size());
}

cvector lag_products(const waveform& a, const waveform& b, int first, int last)
{
    // The kernel takes the samples of b that have a partner at every lag.
    const Eigen::Index begin = std::clamp<Eigen::Index>(-first, 0, b.size());
    const Eigen::Index end = std::clamp<Eigen::Index>(a.size() - last, begin, b.size());
    cvector sums(last - first + 1);
    correlate(a.data() + begin + first, 1, sums.size(), b.data() + begin, end - begin, 0,
              sums.data());
    for (int lag = first; lag <= last; ++lag) {
        const auto add = [&](Eigen::Index from, Eigen::Index to) {
            for (Eigen::Index t = std::max<Eigen::Index>(from, -lag);
                 t < std::min(to, a.size() - lag); ++t)
                sums(lag - first) += a(t + lag) * std::conj(b(t));
        };
        add(0, begin);
        add(end, b.size());
    }
    return sums / static_cast<double>(a.size());
}

void row_products(const sample_matrix& rows, Eigen::Index row, Eigen::Index start,
                  Eigen::Index length, cdouble* sums)
{
    correlate(&rows(0, start), rows.cols(), rows.rows(), &rows(row, start), length, 0, sums);
}

cmatrix lagged_covariance(const sample_matrix& rows, int lag)
{
    cmatrix covariance(rows.rows(), rows.rows());
    for (Eigen::Index j = 0; j < rows.rows(); ++j) {
        const Eigen::Index known = lag == 0 ? j : 0;
        covariance.col(j).head(known) = covariance.row(j).head(known).adjoint();
        correlate(rows.row(known).data(), rows.cols(), rows.rows() - known, rows.row(j).data(),
                  rows.cols(), lag, &covariance(known, j));
    }
    return covariance * (1 / static_cast<double>(rows.cols()));
}

// The lags thin out as they grow, and end once they have long shown nothing beyond chance.
double samples_per_snapshot(const waveform& a, double reach)
{
    constexpr double significant = 6;
    const double power = power_of(a);
    const auto length = static_cast<double>(a.size());
    double colour = 1;
    for (int lag = 1, last_seen = 0;
         power > 0 && lag <= length / 8 && lag <= 2 * last_seen + 4 && lag <= reach * colour;) {
        const int step = 1 + lag / 8;
        const double correlation = std::norm(lag_product(a, a, lag + step / 2) / power);
        const double by_chance = colour / length;
        if (correlation > significant * by_chance)
            last_seen = lag;
        colour += 2 * step * (correlation - by_chance);
        lag += step;
    }
    return std::max(colour, 1.0);
}

} // namespace gr::subspace
