// SPDX-License-Identifier: GPL-3.0-or-later
#include "filter_bank.h"

#include "common/require.h"
#include "common/windowed_sinc.h"
#include "simd/bank_kernels.h"
#include "simd/dispatch.h"

#include <Eigen/Cholesky>

#include <algorithm>
#include <map>
#include <mutex>

namespace gr::subspace {
namespace {

//! Near 4 pi, where the window is the Gaussian that is equally wide in hops and in bins. At 12 its
//! main lobe ends just short of two bins.
constexpr double bank_window_beta = 12;
constexpr int analysis_hops = 4;
constexpr int synthesis_hops = 2 * synthesis_bank::delay_hops;
constexpr int history_spans = 4;

int require_bins(int bins)
{
    if (bins < 8 || bins > 1 << 20 || (bins & (bins - 1)) != 0)
        refuse("bins is ", bins, ", but must be a power of two from 8 to ", 1 << 20);
    return bins;
}

//! w[t], from t = -N on.
rvector analysis_window(int bins)
{
    rvector window = rvector::Zero(2 * bins);
    for (int t = 0; t < bins; ++t)
        window[bins + t] = window[bins - t] =
            kaiser_window(static_cast<double>(t) / bins, bank_window_beta);
    return window.normalized();
}

//! The g of least energy, from t = -2 N on, for which analysis and synthesis cancel:
//!
//!     N sum over k of g[t + k H] w[t + k H + q N] = 1 if q = 0, and else 0
//!
//! Each t under H is a small system of its own.
rvector synthesis_window(int bins)
{
    constexpr int furthest_alias = (synthesis_hops + analysis_hops) / 4 - 1;
    constexpr int aliases = 2 * furthest_alias + 1;
    const int hop = bins / 2;
    const rvector analysis = analysis_window(bins);
    rvector window(synthesis_hops * hop);
    for (int t = 0; t < hop; ++t) {
        Eigen::Matrix<double, aliases, synthesis_hops> shifted;
        for (int q = 0; q < aliases; ++q)
            for (int k = 0; k < synthesis_hops; ++k) {
                const int place =
                    k - (synthesis_hops - analysis_hops) / 2 + 2 * (q - furthest_alias);
                shifted(q, k) =
                    place >= 0 && place < analysis_hops ? bins * analysis[t + place * hop] : 0;
            }
        const auto wanted = Eigen::Matrix<double, aliases, 1>::Unit(furthest_alias);
        window(Eigen::seqN(t, synthesis_hops, hop)) =
            shifted.transpose() * shifted.lazyProduct(shifted.transpose()).ldlt().solve(wanted);
    }
    return window;
}

//! A window as the kernels take it: each tap so many times, and times (-1)^t, which centres
//! the bins.
const float* shared_taps(rvector (*design)(int), int bins, int copies)
{
    static std::mutex mutex;
    static auto* const known = new std::map<std::pair<decltype(design), int>, volk::vector<float>>;
    const std::scoped_lock lock(mutex);
    volk::vector<float>& taps = (*known)[{ design, bins }];
    if (taps.empty()) {
        const rvector window = design(bins);
        for (int t = 0; t < window.size(); ++t)
            taps.insert(taps.end(), copies,
                        static_cast<float>(t % 2 == 0 ? window[t] : -window[t]));
    }
    return taps.data();
}

} // namespace

bin_transform::bin_transform(int bins)
    : d_bins(require_bins(bins)), d_plan(bins), d_taps(shared_taps(analysis_window, bins, 1))
{
}

void bin_transform::operator()(const sample* in, sample* work, sample* out) const
{
    simd::kernels<simd::bank_kernels>().fold(reinterpret_cast<const float*>(in), d_taps, 2 * d_bins,
                                             reinterpret_cast<float*>(work));
    d_plan(work, out);
}

analysis_bank::analysis_bank(int channels, int bins)
    : d_transform(bins), d_history(channels, history_spans * d_transform.span()), d_work(bins),
      d_spectra(static_cast<std::size_t>(channels) * bins)
{
    restart();
}

void analysis_bank::restart()
{
    d_first = 0;
    d_held = bins() - first_spectrum * hop();
    d_history.leftCols(d_held).setZero();
}

void analysis_bank::push(const sample* const* channels, std::size_t count,
                         const spectrum_handler& handler)
{
    for (std::size_t done = 0; done < count;) {
        const int missing = d_first + d_transform.span() - d_held;
        const auto taken = static_cast<int>(std::min<std::size_t>(missing, count - done));
        for (int i = 0; i < d_history.rows(); ++i)
            std::copy_n(channels[i] + done, taken, &d_history(i, d_held));
        d_held += taken;
        done += taken;
        if (taken == missing)
            hand_on(handler);
    }
}

void analysis_bank::finish(const spectrum_handler& handler)
{
    for (int real = d_held - d_first; real > 0; real -= hop()) {
        d_history.middleCols(d_held, d_first + d_transform.span() - d_held).setZero();
        d_held = d_first + d_transform.span();
        hand_on(handler);
    }
    restart();
}

void analysis_bank::hand_on(const spectrum_handler& handler)
{
    const Eigen::Index channels = d_history.rows();
    for (Eigen::Index i = 0; i < channels; ++i)
        d_transform(&d_history(i, d_first), d_work.data(), &d_spectra[i * bins()]);
    d_first += hop();
    if (d_held == d_history.cols()) {
        d_held -= d_first;
        d_history.leftCols(d_held) = d_history.rightCols(d_held);
        d_first = 0;
    }
    handler(sample_matrix::Map(d_spectra.data(), channels, bins()));
}

synthesis_bank::synthesis_bank(int bins)
    : d_bins(require_bins(bins)), d_plan(bins, fourier_plan::backward),
      d_taps(shared_taps(synthesis_window, bins, 2)), d_spectrum(bins), d_period(bins),
      d_sums(static_cast<std::size_t>(synthesis_hops) * hop())
{
}

void synthesis_bank::push(const sample* spectrum, sample* out)
{
    const std::ptrdiff_t length = hop();
    if (spectrum) {
        std::copy_n(spectrum, d_bins, d_spectrum.data());
        d_plan(d_spectrum.data(), d_period.data());
        const auto add_products = simd::kernels<simd::bank_kernels>().add_products;
        for (int k = 0; k < synthesis_hops; ++k)
            add_products(
                reinterpret_cast<const float*>(&d_period[k % 2 * length]), d_taps + 2 * length * k,
                d_bins,
                reinterpret_cast<float*>(&d_sums[(d_oldest + k) % synthesis_hops * length]));
    }
    sample* const complete = &d_sums[d_oldest * length];
    std::copy_n(complete, length, out);
    std::fill_n(complete, length, sample());
    d_oldest = (d_oldest + 1) % synthesis_hops;
}

void synthesis_bank::restart() { std::fill(d_sums.begin(), d_sums.end(), sample()); }

} // namespace gr::subspace
