// SPDX-License-Identifier: GPL-3.0-or-later
#include "spectrum_block.h"

#include "common/dense.h"
#include "simd/dispatch.h"
#include "simd/listening_kernels.h"

namespace gr::subspace {

spectrum_block::spectrum_block(int channels, int bins, int spectra)
    : d_channels(channels), d_transform(bins), d_stride(bins + simd::tap_group),
      d_values(d_stride * channels * spectra), d_work(bins)
{
}

void spectrum_block::analyse(sample_queue& samples, std::int64_t centre, int slot)
{
    for (int c = 0; c < d_channels; ++c) {
        sample* const out = &d_values[(slot * d_channels + c) * d_stride];
        d_transform(samples.at(c, centre - bins()), d_work.data(), out);
        if (!std::isfinite(std::norm(out[0]))) // one bad sample reaches every bin
            std::fill_n(out, bins(), sample());
    }
}

void spectrum_block::correlate(int first_slot, int slots, float memory)
{
    d_fresh.resize(d_channels * (d_channels + 1) / 2, bins());
    simd::kernels<simd::listening_kernels>().correlate_bins(
        { reinterpret_cast<const float*>(&d_values[d_stride * first_slot * d_channels]),
          2 * d_stride, slots, d_channels, bins() },
        reinterpret_cast<float*>(d_fresh.data()));
    if (memory > 0)
        d_fresh += memory * d_sums;
    d_sums.swap(d_fresh);
}

void spectrum_block::leave_out_dc(int first_slot, int slots)
{
    for (int bin = bins() / 2 - 1; bin <= bins() / 2 + 1; ++bin) {
        Eigen::VectorXcf sum = Eigen::VectorXcf::Zero(d_channels);
        for (int row = 0; row < slots * d_channels; ++row)
            sum(row % d_channels) += d_values[(first_slot * d_channels + row) * d_stride + bin];
        for (int i = 0, pair = 0; i < d_channels; ++i)
            for (int j = 0; j <= i; ++j)
                d_sums(pair++, bin) -= sum(i) * std::conj(sum(j)) / static_cast<float>(slots);
    }
}

void spectrum_block::covariance(int bin, cmatrix& lower) const
{
    lower.resize(d_channels, d_channels);
    for (int i = 0, pair = 0; i < d_channels; ++i)
        for (int j = 0; j <= i; ++j)
            lower(i, j) = d_sums(pair++, bin);
}

double spectrum_block::power(int channel) const
{
    return d_sums.row(channel * (channel + 3) / 2).real().sum();
}

const sample* spectrum_block::combine(int slot, const sample_matrix& weights)
{
    simd::kernels<simd::listening_kernels>().combine_bins(
        { reinterpret_cast<const float*>(&d_values[d_stride * slot * d_channels]), 2 * d_stride, 1,
          d_channels, bins() },
        reinterpret_cast<const float*>(weights.data()), reinterpret_cast<float*>(d_work.data()));
    return d_work.data();
}

bool factor_loaded(cmatrix& covariance, double loading)
{
    constexpr double rounding = 1e-6; // of sums in single precision, as a share of the trace
    covariance.diagonal().array() += loading + rounding * covariance.diagonal().real().sum();
    return cholesky(covariance);
}

double least_power_weights(cmatrix& covariance, double loading, const cvector& signature,
                           cvector& weights)
{
    const Eigen::Index n = signature.size();
    weights.setZero(n);
    if (!factor_loaded(covariance, loading))
        return 0;
    for (Eigen::Index i = 0; i < n; ++i) { // u = C^-1 v
        cdouble rest = signature(i);
        for (Eigen::Index j = 0; j < i; ++j)
            rest -= covariance(i, j) * weights(j);
        weights(i) = rest / covariance(i, i).real();
    }
    const double least = 1 / weights.squaredNorm();
    for (Eigen::Index i = n - 1; i >= 0; --i) { // w = C^-H u / |u|^2
        cdouble rest = least * weights(i);
        for (Eigen::Index j = i + 1; j < n; ++j)
            rest -= std::conj(covariance(j, i)) * weights(j);
        weights(i) = rest / covariance(i, i).real();
    }
    return least;
}

} // namespace gr::subspace
