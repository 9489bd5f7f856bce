// SPDX-License-Identifier: GPL-3.0-or-later
#include "echoes.h"

#include "array/fourier.h"
#include "common/dense.h"
#include "common/hermitian_eigen.h"
#include "independent_waveforms.h"
#include "lag_regression.h"
#include "simd/channel_kernels.h"
#include "simd/dispatch.h"

#include <volk/volk.h>

#include <algorithm>
#include <array>

namespace gr::subspace {
namespace {

constexpr int shortest_overlap = 96;
constexpr int few_samples = 6;
constexpr double faintest_close_echo = 0.25; // of its parent's power
constexpr int most_peaks = 12;
constexpr int most_failures = 4;
constexpr int echo_reach = 3;            // taps either way, for a delay between two samples
constexpr float significant_peak = 4;    // over the mean of all lags
constexpr double least_commutator = 0.2; // a lone echo gives 1
constexpr double least_copied = 0.7;     // of an echo's power
constexpr double least_evidence = 12;    // nats, for a search over some thousand lags

//! Entry t: the summed squared correlation, at the lags t and -t round a circle, of each beam with
//! a mixture of them all.
Eigen::ArrayXf correlation_by_lag(const sample_matrix& beams, const rvector& powers)
{
    constexpr float line_level = 32; // over the mean spectrum; lines correlate at every lag
    const Eigen::Index size = beams.cols() > 512 ? (beams.cols() + 1023) / 1024 * 1024 : 512;
    const auto count = static_cast<int>(size);
    const fourier_plan forward(size);
    thread_local aligned_samples room;
    room.resize((beams.rows() + 3) * size);
    const auto row = [&](Eigen::Index j) { return Eigen::ArrayXcf::Map(&room[j * size], size); };
    auto mixture = row(beams.rows());
    auto from = row(beams.rows() + 1);
    auto to = row(beams.rows() + 2);

    std::vector<const sample*> spectra;
    Eigen::VectorXcf weights(beams.rows());
    from.tail(size - beams.cols()).setZero();
    for (Eigen::Index j = 0; j < beams.rows(); ++j) {
        from.head(beams.cols()) = beams.row(j);
        forward(from.data(), row(j).data());
        spectra.push_back(row(j).data());
        weights(j) = sample(std::polar(1 / std::sqrt(powers(j) * size), 2.4 * j * j));
    }
    combine_rows(spectra.data(), weights, sample_matrix::Map(to.data(), 1, size));
    const auto& kernels = simd::kernels<simd::channel_kernels>();
    auto* const result = reinterpret_cast<float*>(to.data());
    constexpr std::array<float, 2> no_offset{};
    Eigen::ArrayXf sums = Eigen::ArrayXf::Ones(size);
    kernels.add_energies(result, count, no_offset.data(),
                         1 / std::sqrt(line_level * static_cast<float>(beams.rows())), sums.data());
    sums = sums.inverse();
    kernels.weigh(result, count, no_offset.data(), sums.data(),
                  reinterpret_cast<float*>(mixture.data()));

    sums.setZero();
    for (Eigen::Index j = 0; j < beams.rows(); ++j) {
        volk_32fc_x2_multiply_conjugate_32fc(from.data(), spectra[j], mixture.data(), count);
        forward(from.data(), to.data());
        kernels.add_energies(result, count, no_offset.data(), std::abs(weights(j)), sums.data());
    }
    Eigen::ArrayXf both(size / 2 + 1);
    both << 2 * sums(0), sums.segment(1, size / 2) + sums.tail(size / 2).reverse();
    return both;
}

//! The peaks, highest first, each with its twin round the circle. Then the edge of the peak at 0,
//! under which a narrow signal's echoes lie.
std::vector<int> likely_lags(const Eigen::ArrayXf& correlation, Eigen::Index length)
{
    const auto half = static_cast<int>(correlation.size()) - 1;
    int edge = 1;
    while (edge < half && correlation(edge) > correlation(0) / 2)
        ++edge;
    // A narrow signal has few independent lags, for chance to fill and for trying them all.
    const float least = (edge > few_samples ? 2 : significant_peak) * correlation.mean();
    std::vector<int> peaks;
    // Only tops count: beside a wide emitter, a narrow one's flanks reach far beyond the edge.
    const auto is_top = [&](int lag, int reach) {
        return correlation(lag) >=
               correlation.segment(lag - reach, std::min(reach, half - lag) + reach + 1).maxCoeff();
    };
    for (int lag = 2 * edge; lag <= half; ++lag)
        if (correlation(lag) > least && is_top(lag, 1) && is_top(lag, 2 * edge - 1))
            peaks.push_back(lag);
    std::stable_sort(peaks.begin(), peaks.end(),
                     [&](int a, int b) { return correlation(a) > correlation(b); });
    peaks.resize(std::min<std::size_t>(peaks.size(), most_peaks));
    if (correlation(edge) > least)
        peaks.insert(peaks.begin() + (peaks.empty() ? 0 : 1), edge);

    std::vector<int> lags;
    for (const int peak : peaks)
        for (const int lag : { peak, 2 * half - peak })
            if (lag > few_samples && lag + shortest_overlap <= length &&
                lag <= latest_echo + echo_reach)
                lags.push_back(lag);
    return lags;
}

class echo_search
{
public:
    echo_search(const sample_matrix& beams, const cmatrix& covariance, double noise)
        : d_beams(beams), d_noise(noise), d_kept(cmatrix::Identity(beams.rows(), beams.rows()))
    {
        constexpr double faintest = 0.3; // of the noise; keeps the whitening bounded
        const hermitian_eigen eigen(covariance);
        const rvector amplitudes = (eigen.values().array() - noise).max(faintest * noise).sqrt();
        d_whitener = eigen.vectors() * amplitudes.cwiseInverse().asDiagonal();
        d_colourer = eigen.vectors() * amplitudes.asDiagonal();
    }

    //! Takes out the echoes of this lag, and returns whether there was one.
    bool peel(int lag, echo_set& found)
    {
        const double overlap = 1 - static_cast<double>(lag) / static_cast<double>(d_beams.cols());
        std::vector<cmatrix> lagged;
        for (int near = std::max(lag - 1, 1); near <= lag + 1; ++near)
            lagged.push_back(lagged_covariance(d_beams, near) / overlap);
        const Eigen::Index before = d_kept.cols();
        while (d_kept.cols() > 1 && peel_one(lag, lagged, found)) {
        }
        return d_kept.cols() < before;
    }

    bool has_pairs() const { return d_kept.cols() > 1; }

private:
    bool peel_one(int lag, const std::vector<cmatrix>& lagged, echo_set& found)
    {
        const cmatrix weights = product(d_whitener, d_kept);
        std::vector<cmatrix> white;
        cmatrix commutator = cmatrix::Zero(d_kept.cols(), d_kept.cols());
        for (const cmatrix& each : lagged) {
            const cmatrix& m =
                white.emplace_back(product(weights.adjoint(), product(each, weights)));
            commutator += product(m, m, operand::adjoint) - product(m.adjoint(), m);
        }
        const hermitian_eigen sides(commutator);
        if (sides.values()(d_kept.cols() - 1) > -least_commutator)
            return false;
        cvector parent = sides.vectors().rightCols(1);
        cvector echo = cvector::Zero(parent.size());
        for (const cmatrix& m : white) {
            cvector later = m.lazyProduct(parent);
            later -= parent.dot(later) * parent;
            if (later.squaredNorm() > echo.squaredNorm())
                echo = later;
        }
        make_unit(echo);
        const sample_matrix early = mix_rows(weights.lazyProduct(parent).adjoint(), d_beams);
        const double colour = samples_per_snapshot(early.row(0));
        if (!is_copy(early.row(0), weights.lazyProduct(parent).squaredNorm(),
                     weights.lazyProduct(echo), lag, colour))
            return false;

        // A filter also turns the sum of two emitters on different frequencies into their
        // difference.
        cmatrix pair(parent.size(), 2);
        pair << parent, echo;
        if (!holds_an_echo(mix_rows(product(weights, pair).adjoint(), d_beams), lag))
            return false;

        // A faint close copy is nearly the parent's slope, so any mixture of the two fits, and
        // both responses are then nearly the parent's.
        const cmatrix responses = product(d_colourer, d_kept);
        const cmatrix both = product(responses, pair);
        const hermitian_eigen powers(product(both.adjoint(), both));
        const bool alike = both.col(1).squaredNorm() > 0.2 * both.col(0).squaredNorm();
        const double share = powers.values()(1) / powers.values()(0);
        if (lag <= few_samples ? share < faintest_close_echo : alike && share < 0.1) {
            echo = pair * powers.vectors().col(1);
            append_columns(found.slopes, responses * echo);
            d_kept = product(d_kept, complement(echo));
            return true;
        }
        // The earlier path stands for the source, unless the later one is clearly stronger.
        if (responses.lazyProduct(echo).squaredNorm() >
            2 * responses.lazyProduct(parent).squaredNorm())
            echo.swap(parent);
        const cvector dropped = d_whitener * (d_kept * echo);
        const Eigen::Index at = found.echoes.cols();
        append_columns(found.echoes, responses * echo);
        append_columns(found.parents, responses * parent);
        for (Eigen::Index k = 0; k < at; ++k)
            if (std::norm(dropped.dot(found.parents.col(k))) > 0.5)
                found.parents.col(k) = found.parents.col(at);
        d_kept = product(d_kept, complement(echo));
        return true;
    }

    //! `early` and the beam with the weights `echo` have unit signal power, and `early` has `gain`
    //! times the noise. Narrow waveforms have few snapshots, so they must agree more closely.
    bool is_copy(const waveform& early, double gain, const cvector& echo, int lag,
                 double colour) const
    {
        const Eigen::Index overlap = d_beams.cols() - lag;
        const sample_matrix late = mix_rows(echo.adjoint(), d_beams).rightCols(overlap);
        lag_regression regression(late, echo_reach);
        regression.add_predictor(early.head(overlap));
        if (lag > echo_reach && lag < 2 * colour)
            regression.add_predictor(early.tail(overlap));

        const double total = power_of(late.row(0));
        const double copied = regression.explained(cmatrix::Ones(1, 1), 1e-5)(0, 0).real();
        const double at_best = (total - d_noise * echo.squaredNorm()) / (1 + d_noise * gain);
        const double snapshots = static_cast<double>(overlap) / colour - 2 * d_kept.cols() - 4;
        return copied > least_copied * std::max(at_best, 0.15 * total) &&
               -snapshots * std::log(std::max(1 - copied / total, 1e-3)) > least_evidence;
    }

    const sample_matrix& d_beams;
    double d_noise;
    cmatrix d_whitener; //!< its columns are the weights of beams with unit signal power
    cmatrix d_colourer; //!< and these their responses
    cmatrix d_kept;     //!< orthonormal mixtures of those that hold no echo found so far
};

} // namespace

echo_set find_close_echoes(const sample_matrix& beams, double noise)
{
    echo_set found(beams.rows());
    echo_search search(beams, lagged_covariance(beams, 0), noise);
    for (int lag = few_samples - 1; lag > 0 && search.has_pairs(); lag -= 3)
        search.peel(lag, found);
    return found;
}

echo_set find_late_echoes(const sample_matrix& beams, double noise)
{
    echo_set found(beams.rows());
    rvector powers(beams.rows());
    for (Eigen::Index j = 0; j < beams.rows(); ++j)
        powers(j) = power_of(beams.row(j));
    if (!(powers.minCoeff() > 0 && noise > 0))
        return found;
    const Eigen::ArrayXf correlation = correlation_by_lag(beams, powers);
    // For white waveforms, chance gives 1 / length of the peak at 0, times the number of beams.
    found.has_memory = correlation.segment(1, few_samples).maxCoeff() * beams.cols() >
                       significant_peak * beams.rows() * correlation(0);

    const std::vector<int> lags = likely_lags(correlation, beams.cols());
    if (lags.empty())
        return found;
    echo_search search(beams, lagged_covariance(beams, 0), noise);
    int failures = 0;
    for (auto lag = lags.begin();
         lag != lags.end() && failures < most_failures && search.has_pairs(); ++lag)
        failures = search.peel(*lag, found) ? 0 : failures + 1;
    return found;
}

} // namespace gr::subspace
