// SPDX-License-Identifier: GPL-3.0-or-later
#include "excerpt.h"

#include "simd/dispatch.h"
#include "simd/waveform_kernels.h"

#include <algorithm>
#include <cmath>

namespace gr::subspace {
namespace {

constexpr std::size_t longest_excerpt = 4096;
constexpr std::size_t excerpt_pieces = 8;
constexpr Eigen::Index taper_length = 24;

//! Copies from `start` of the window. Frames that are left out become zeros.
void copy_piece(const measured_window& window, const typical_frames& typical, std::size_t start,
                Eigen::Ref<sample_matrix> piece)
{
    const sample_window& samples = window.samples;
    const std::size_t end = start + piece.cols();
    for (auto index = static_cast<int>(start * samples.frames / samples.length);
         index < samples.frames && samples.frame_start(index) < end; ++index) {
        const measured_frame& frame = window.frames[index];
        const std::size_t from = std::max(start, samples.frame_start(index));
        const std::size_t to = std::min(end, samples.frame_start(index + 1));

        for (int i = 0; typical.includes[index] && i < piece.rows(); ++i) {
            const sample dc(frame.dc(i));
            const sample* row = samples.channels[i] + samples.offset;
            std::transform(row + from, row + to, piece.row(i).data() + (from - start),
                           [dc](sample x) { return x - dc; });
        }
    }
    // A step at an end would be a wideband copy of the strongest signal.
    const Eigen::Index ramp = std::min(taper_length, piece.cols() / 8);
    for (Eigen::Index t = 0; t < ramp; ++t) {
        const double rise =
            std::sin(pi / 2 * (static_cast<double>(t) + 0.5) / static_cast<double>(ramp));
        piece.col(t) *= static_cast<float>(rise * rise);
        piece.col(piece.cols() - 1 - t) *= static_cast<float>(rise * rise);
    }
}

} // namespace

excerpt::excerpt(const measured_window& window, const typical_frames& typical)
{
    const std::size_t length = window.samples.length;
    const std::size_t pieces = length > longest_excerpt ? excerpt_pieces : 1;
    const auto piece = static_cast<Eigen::Index>(std::min(length, longest_excerpt) / pieces);
    d_samples.setZero(window.channels(), static_cast<Eigen::Index>(pieces) * piece);
    for (std::size_t k = 0; k < pieces; ++k)
        copy_piece(window, typical, length * k / pieces,
                   d_samples.middleCols(static_cast<Eigen::Index>(k) * piece, piece));
    d_run_length = std::min(piece, static_cast<Eigen::Index>(window.frame_length()));
}

sample_matrix mix_rows(const cmatrix& weights, const sample_matrix& rows)
{
    const auto add_scaled = simd::kernels<simd::waveform_kernels>().add_scaled;
    sample_matrix mixed = sample_matrix::Zero(weights.rows(), rows.cols());
    for (Eigen::Index j = 0; j < weights.rows(); ++j) {
        for (Eigen::Index i = 0; i < weights.cols(); ++i) {
            const sample weight(weights(j, i));
            if (weight != sample(0))
                add_scaled(reinterpret_cast<const float*>(rows.row(i).data()), weight.real(),
                           weight.imag(), rows.cols(),
                           reinterpret_cast<float*>(mixed.row(j).data()));
        }
    }
    return mixed;
}

cdouble lag_product(const waveform& a, const waveform& b, int lag)
{
    const Eigen::Index overlap = a.size() - std::abs(lag);
    cdouble sum = 0;
    if (overlap > 0)
        simd::kernels<simd::waveform_kernels>().correlate(
            reinterpret_cast<const float*>(a.data() + std::max(lag, 0)),
            reinterpret_cast<const float*>(b.data() + std::max(-lag, 0)), overlap, 1,
            reinterpret_cast<double*>(&sum));
    return sum / static_cast<double>(a.size());
}

cvector lag_products(const waveform& a, const waveform& b, int first, int last)
{
    const Eigen::Index margin = std::max(-first, last);
    Eigen::RowVectorXcf padded(a.size() + 2 * margin);
    padded << Eigen::RowVectorXcf::Zero(margin), a, Eigen::RowVectorXcf::Zero(margin);
    cvector sums(last - first + 1);
    simd::kernels<simd::waveform_kernels>().correlate(
        reinterpret_cast<const float*>(padded.data() + margin + first),
        reinterpret_cast<const float*>(b.data()), b.size(), last - first + 1,
        reinterpret_cast<double*>(sums.data()));
    return sums / static_cast<double>(a.size());
}

} // namespace gr::subspace
