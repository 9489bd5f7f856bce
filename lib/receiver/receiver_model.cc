// SPDX-License-Identifier: GPL-3.0-or-later
#include "receiver_model.h"

#include "common/dense.h"
#include "common/hermitian_eigen.h"
#include "common/loaded_inverse.h"
#include "copies.h"
#include "independent_waveforms.h"
#include "noise_balance.h"
#include "quiet_beams.h"
#include "sky_noise.h"

#include <algorithm>
#include <cmath>

namespace gr::subspace {

linear_map::linear_map(cmatrix matrix) : d_matrix(std::move(matrix))
{
    for (int row = 0; row < rows(); ++row) {
        int first = 0;
        auto last = static_cast<int>(d_matrix.cols());
        while (first < last && d_matrix(row, first) == 0.0)
            ++first;
        while (first < last && d_matrix(row, last - 1) == 0.0)
            --last;
        d_first.push_back(first);
        d_last.push_back(last);
    }
}

simd::banded_map linear_map::banded() const
{
    return { reinterpret_cast<const double*>(d_matrix.data()), d_first.data(), d_last.data(),
             rows(), static_cast<int>(d_matrix.cols()) };
}

frame_grouping::frame_grouping(const measured_window& window, int dimensions, double colour,
                               bool mean_removed)
    : usable_frames(static_cast<int>(window.usable.size()))
{
    const double independent = window.frame_length() / colour;
    frame_snapshots = mean_removed ? std::max(independent - 1, independent / 2) : independent;
    const double wanted = 3.0 * dimensions + 12;
    groups = usable_frames / static_cast<int>(std::ceil(wanted / frame_snapshots));
    // A vote among so few costs more in sensitivity than it gives in robustness.
    if (groups < 4 && frame_snapshots < 16 * dimensions)
        groups = 1;
    const int frames_each = usable_frames / groups;
    snapshots = frame_snapshots * frames_each;
}

const cmatrix& frame_grouping::covariance(const measured_window& window, int group,
                                          cmatrix& storage) const
{
    const auto frame = [&](int m) -> const cmatrix& {
        return window.frames[window.usable[m]].covariance;
    };
    const int count = first(group + 1) - first(group);
    if (count == 1)
        return frame(first(group));
    storage = frame(first(group));
    for (int m = 1; m < count; ++m)
        storage += frame(first(group) + m);
    storage *= 1.0 / count;
    return storage;
}

namespace {

//! Filters cannot be told from chance in fewer samples, nor a spectrum in fewer than the next.
constexpr std::size_t fewest_for_ghosts = 256;
constexpr std::size_t fewest_for_colour = 48;

constexpr double faint_ghost = 30; // over the noise
constexpr int most_harmonic = 8;

//! The colours of one spectrum, measured twice, differ by less than this factor.
constexpr double same_colour = 1.4;

//! Lower than a frame's bound, since some frames would let in what lies just under that.
constexpr double scene_quantile = -1.8;
constexpr double ghost_quantile = -0.6;

class receiver_fit
{
public:
    receiver_fit(const window_waveforms& samples, const fit_conditions& conditions,
                 const receiver_model& earlier, receiver_model& model)
        : d_samples(samples), d_window(samples.window), d_conditions(conditions),
          d_earlier(earlier), d_model(model), d_live(model.health.live),
          d_n(static_cast<int>(d_live.size())),
          d_covariance(samples.typical.pooled(d_live, d_live)), d_excerpt(d_window, samples.typical)
    {
    }

    void run()
    {
        fit_noise();
        if (has_samples(fewest_for_colour))
            listen_to_noise();
        d_model.noise =
            product(d_model.thermal.backward, d_model.thermal.backward, operand::adjoint);
        d_model.ghosts.resize(d_window.channels(), 0);
        d_model.echo_parents.resize(d_window.channels(), 0);
        d_model.crowded = d_model.crowded || d_model.dimensions + 1 == d_n;
        whitening white = d_model.thermal;
        if (has_samples(fewest_for_ghosts) && d_model.dimensions > 1)
            fold_in_ghosts(white);
        if (has_samples(fewest_for_ghosts) && (d_model.dimensions + 1 == d_n || d_model.hidden > 1))
            look_under_noise();
        if (ghosts_account_for_the_rest()) {
            d_model.crowded = false;
            d_model.hidden = d_model.floor = 0;
        }
        d_model.whitener = linear_map(std::move(white.forward));
        d_model.colourer = linear_map(std::move(white.backward));
    }

    //! The filters by which the scene is known again.
    void describe_scene() const
    {
        const int k = d_model.dimensions;
        cmatrix filters = product(d_model.thermal.forward.adjoint(), d_vectors);
        filters.leftCols(k) *= (d_floor / d_values.head(k).array()).sqrt().matrix().asDiagonal();
        d_model.signal_filter = product(filters.leftCols(k), filters.leftCols(k), operand::adjoint);
        d_model.noise_filter =
            product(filters.rightCols(d_n - k), filters.rightCols(d_n - k), operand::adjoint);
    }

private:
    bool has_samples(std::size_t count) const
    {
        return d_window.samples.channels != nullptr && d_window.samples.length >= count;
    }

    //! Spreads a whitening of the live channels over all of them.
    void set_thermal(const cmatrix& forward, const cmatrix& backward)
    {
        d_model.thermal.forward.setZero(d_n, d_window.channels());
        d_model.thermal.backward.setZero(d_window.channels(), d_n);
        d_model.thermal.forward(Eigen::indexing::all, d_live) = forward;
        d_model.thermal.backward(d_live, Eigen::indexing::all) = backward;
    }

    void whiten_by(const cmatrix& noise)
    {
        const hermitian_eigen eigen(noise);
        const rvector amplitudes = (eigen.values() / eigen.values()(0)).cwiseMax(1e-9).cwiseSqrt();
        set_thermal(amplitudes.cwiseInverse().asDiagonal() * eigen.vectors().adjoint(),
                    eigen.vectors() * amplitudes.asDiagonal());
        decompose();
    }

    void decompose()
    {
        const cmatrix& forward = d_model.thermal.forward;
        const hermitian_eigen eigen(
            product(product(forward, d_samples.typical.pooled), forward, operand::adjoint));
        d_values = eigen.values();
        d_vectors = eigen.vectors();
        count();
    }

    void count()
    {
        const dimension_test::verdict verdict = d_model.scene_test.apply(d_values.data());
        d_model.dimensions = verdict.dimension;
        d_floor = verdict.floor;
    }

    //! Of some typical frames. Emitters that take turns hardly show in it, so the noise does.
    cmatrix harmonic_mean() const
    {
        std::vector<int> frames;
        std::copy_if(d_window.usable.begin(), d_window.usable.end(), std::back_inserter(frames),
                     [&](int frame) { return d_samples.typical.includes[frame] != 0; });
        const std::size_t count = std::min<std::size_t>(frames.size(), most_harmonic);
        cmatrix precision = cmatrix::Zero(d_n, d_n);
        for (std::size_t k = 0; k < count; ++k) {
            const cmatrix inverse = loaded_inverse(
                d_window.frames[frames[k * frames.size() / count]].covariance(d_live, d_live));
            precision += inverse * (1 / std::max(inverse.trace().real(), 1e-300));
        }
        const cmatrix mean = loaded_inverse(precision);
        return mean(0, 0).real() > 0 ? mean : d_covariance;
    }

    //! Whitens by the earlier sky, or by a `fresh` one that leaves fewer dimensions. Returns
    //! whether those are fewer than the `factors` that it takes without.
    bool keep_sky(const std::optional<cmatrix>& fresh, int factors)
    {
        if (fresh)
            whiten_by(*fresh);
        const int afresh = fresh ? d_model.dimensions : d_n;
        d_model.thermal = d_earlier.thermal;
        decompose();
        if (afresh < d_model.dimensions)
            whiten_by(*fresh);
        return d_model.dimensions < std::min(factors, d_n - 1);
    }

    void fit_noise()
    {
        const frame_grouping grouping(d_window, d_n, d_model.colour, d_conditions.mean_removed);
        d_snapshots = std::min(grouping.snapshots, 64.0 * d_n);
        d_model.scene_test =
            dimension_test::tracy_widom(d_n, d_snapshots, grouping.groups > 1 ? scene_quantile : 0,
                                        std::sqrt(d_conditions.tolerance));
        d_model.sky = d_model.crowded = false;
        if (d_conditions.reference.snapshots > 0)
            return whiten_by(d_conditions.reference.sum(d_live, d_live));

        const bool same_channels = d_earlier.health.live == d_live;
        const double snapshots = grouping.frame_snapshots * d_samples.typical.frames;
        d_model.balance = same_channels ? d_earlier.balance : rvector();
        const bool has_frames = grouping.groups > 1 && grouping.groups == grouping.usable_frames;
        noise_balance fit = (has_frames ? confirm_noise : balance_noise)(
            d_covariance, snapshots, d_conditions.tolerance, d_model.balance);
        const bool by_frames = has_frames && !fit.plain;
        if (by_frames)
            fit = balance_noise(harmonic_mean(),
                                std::min(snapshots, most_harmonic * grouping.snapshots),
                                d_conditions.tolerance, d_model.balance);
        // On four antennas, two emitters leave too little to tell them from the sky by.
        const std::optional<cmatrix> sky =
            fit.factors < (d_n > 4 ? 2 : 3) ? std::nullopt : sky_noise(d_covariance, snapshots);
        if (same_channels && d_earlier.sky && (d_model.sky = keep_sky(sky, fit.factors)))
            return;
        const cvector amplitudes = fit.powers.cwiseSqrt();
        set_thermal(amplitudes.cwiseInverse().asDiagonal(), amplitudes.asDiagonal());
        d_values = std::move(fit.values);
        d_vectors = std::move(fit.vectors);
        by_frames ? decompose() : count();
        d_model.crowded = fit.crowded;
        if (fit.plain)
            d_model.balance = fit.powers;
        if (sky && has_one_spectrum()) {
            d_model.sky = true;
            d_model.crowded = false;
            whiten_by(*sky);
        }
    }

    //! The eigenbeams from `first` on, with a noise floor of 1.
    cmatrix weights(int first, int beams) const
    {
        return product(d_vectors.middleCols(first, beams).adjoint(), d_model.thermal.forward) /
               std::sqrt(d_floor);
    }

    double colour_of(int beam) const
    {
        return samples_per_snapshot(d_excerpt.beams(weights(beam, 1)).row(0));
    }

    bool has_one_spectrum() const
    {
        return !has_samples(fewest_for_colour) ||
               std::abs(std::log(colour_of(1) / colour_of(d_n - 1))) < std::log(same_colour);
    }

    //! The noise was fitted for the colour that it had last, and is fitted again if that is wrong.
    void listen_to_noise()
    {
        d_weakest = d_excerpt.beams(weights(d_n - 2, 2));
        if (d_values(d_n - 1) < 1e-9 * d_values(0))
            return; // rounding has no colour to speak of
        const double assumed = d_model.colour;
        d_quiet_colour = noise_colour(d_weakest.row(1), d_excerpt.run_length());
        const bool both_noise = d_model.dimensions + 1 < d_n;
        if (has_samples(fewest_for_ghosts))
            d_model.hidden = hidden_emitters(d_weakest, both_noise);
        // Taking off the frames' means makes very narrow noise seem wider.
        if (d_model.hidden > 1 || 8 * d_quiet_colour > d_window.frame_length()) {
            const sample_matrix whole =
                excerpt(d_window, d_samples.typical, excerpt::stretch).beams(weights(d_n - 2, 2));
            d_model.hidden = std::min(d_model.hidden, hidden_emitters(whole, both_noise));
            d_quiet_colour = std::max({ d_quiet_colour, samples_per_snapshot(whole.row(1)),
                                        both_noise ? samples_per_snapshot(whole.row(0)) : 0 });
        }
        if (d_model.hidden <= 1)
            d_model.colour = d_quiet_colour;
        if (std::abs(std::log(d_model.colour / assumed)) > std::log(same_colour)) {
            fit_noise();
            d_weakest = d_excerpt.beams(weights(d_n - 2, 2));
        }
    }

    //! With the ghosts' directions G and the signals' covariance S, the ghosts hold
    //! G (G^H S^-1 G)^-1 G^H: the most that can be taken out of S along G. That goes to the noise.
    //! The emitters that are left lie at right angles to S^-1 G, so `white` drops those directions.
    void fold_in_ghosts(whitening& white)
    {
        const int k = d_model.dimensions;
        const rvector powers = d_values.head(k) / d_floor;
        const double threshold =
            dimension_test::tracy_widom(d_n, d_snapshots, ghost_quantile, d_conditions.tolerance)
                .bound(k - 1);
        const ghost_set ghosts =
            find_ghosts(d_samples, weights(0, k), powers, d_weakest.row(k + 1 < d_n ? 0 : 1),
                        { threshold, d_model.crowded, d_model.hidden > 1 });
        d_fades = ghosts.fades;
        d_model.narrow = ghosts.narrow;
        const rvector inverse = (powers.array() - 1).inverse();
        cmatrix factor =
            product(ghosts.directions.adjoint() * inverse.asDiagonal(), ghosts.directions);
        if (factor.size() == 0 || !cholesky(factor))
            return;
        const cmatrix at_antennas = product(white.backward, d_vectors.leftCols(k));
        d_model.ghosts = product(at_antennas, ghosts.directions);
        whiten_rows(d_model.ghosts, factor);
        d_model.echo_parents = product(at_antennas, ghosts.parents);
        add_product(d_model.noise, d_model.ghosts, d_model.ghosts, operand::adjoint);

        const cmatrix kept =
            complement(product(d_vectors.leftCols(k), inverse.asDiagonal() * ghosts.directions));
        white.forward = product(kept.adjoint(), white.forward);
        white.backward = product(white.backward, kept);
    }

    //! A lone emitter's fading may fill any number of dimensions. And what prediction leaves of a
    //! faint ghost is as weak as the noise, which confirms the floor. Strong echoes beside it can
    //! hide an emitter, and among several emitters only what is far down is surely a ghost.
    bool ghosts_account_for_the_rest() const
    {
        if (d_model.ghosts.cols() == 0)
            return false;
        const bool lone = d_model.emitters() == 1;
        const double first = d_values(0) / d_floor;
        const double strongest = lone ? d_values(1) / d_floor
                                      : product(d_model.thermal.forward, d_model.ghosts)
                                            .colwise()
                                            .squaredNorm()
                                            .maxCoeff();
        const bool faint =
            strongest < std::min(faint_ghost, first / (lone ? 4 : faint_copy_ratio)) ||
            (lone && 20 * strongest < first &&
             d_values(d_model.dimensions - 1) < faint_ghost * d_floor);
        return (lone && d_fades) || (d_model.hidden <= 1 && faint);
    }

    //! Beside narrow emitters, a beam's spectrum shows the noise too.
    bool shows_the_floor(const waveform& beam) const
    {
        constexpr double same_floor = 1.5;
        const waveform quiet = d_weakest.row(1);
        const double share = spectral_floor(quiet);
        return share * same_floor > 1 &&
               spectral_floor(beam) * power_of(beam) < same_floor * share * power_of(quiet);
    }

    //! When no dimension is surely noise, the last one's spectrum decides. Emitters pass the same
    //! filter as the noise, so none is wider than it, and one that is as wide proves nothing.
    void look_under_noise()
    {
        constexpr double most_noise = 0.5; // of a beam that holds an emitter
        if (d_model.dimensions + 1 == d_n) {
            const sample_matrix first = d_excerpt.beams(weights(0, 1));
            const double strongest = samples_per_snapshot(first.row(0));
            const double weakest = samples_per_snapshot(d_weakest.row(0));
            const double narrower = d_quiet_colour / (same_colour * std::min(strongest, weakest));
            d_model.hidden = std::max(d_model.hidden, narrower);
            d_model.crowded = std::min(strongest, weakest) < same_colour * d_quiet_colour ||
                              !shows_the_floor(first.row(0)) || !shows_the_floor(d_weakest.row(0));
        }
        if (d_model.hidden <= 1)
            return;
        const sample_matrix beams = d_excerpt.beams(weights(0, d_n));
        const bool apart = count_independent_waveforms(beams, Eigen::RowVectorXcf::Zero(1)) == d_n;
        const Eigen::RowVectorXcf own = apart ? beams.row(d_n - 1) : unpredicted_part(beams);
        const double own_share = power_of(own) / power_of(beams.row(d_n - 1));
        const double noise_share = spectral_floor(own);
        if (noise_share < most_noise && own_share * (1 - noise_share) > unpredictable_share)
            d_model.floor = noise_share * own_share * d_values(d_n - 1);
    }

    const window_waveforms& d_samples;
    const measured_window& d_window;
    const fit_conditions& d_conditions;
    const receiver_model& d_earlier;
    receiver_model& d_model;
    const std::vector<int>& d_live;
    int d_n;              //!< live channels
    cmatrix d_covariance; //!< of those, in the typical frames
    excerpt d_excerpt;

    double d_snapshots = 0; //!< that a group of frames is tested with
    rvector d_values;       //!< of the covariance, whitened by `thermal`
    cmatrix d_vectors;
    double d_floor = 0;
    sample_matrix d_weakest; //!< the last two eigenbeams
    double d_quiet_colour = 1;
    bool d_fades = false;
};

} // namespace

receiver_model fit_receiver(const window_waveforms& samples, const channel_health& health,
                            const fit_conditions& conditions, const receiver_model& earlier)
{
    receiver_model model;
    model.health = health;
    model.colour = earlier.colour;
    if (health.live.size() >= 2) {
        receiver_fit fit(samples, conditions, earlier, model);
        fit.run();
        fit.describe_scene();
    }
    return model;
}

} // namespace gr::subspace
