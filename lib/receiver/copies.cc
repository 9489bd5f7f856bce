// SPDX-License-Identifier: GPL-3.0-or-later
#include "copies.h"

#include "common/dense.h"
#include "common/hermitian_eigen.h"
#include "independent_waveforms.h"
#include "lag_regression.h"

namespace gr::subspace {
namespace {

constexpr double weakest_sure_share = 0.5; // of the strongest beam
constexpr int most_parents = 8;
constexpr int copy_reach = 9; // a close echo's six samples, and the skirts of a fraction
constexpr int ripple_reach = 3;
constexpr int image_reach = 1;
constexpr double faint_ridge = 60;         // so that only copies 20 dB down are predicted in full
constexpr double weakest_image_ratio = 10; // a real-valued signal is its own image

cmatrix within(const cmatrix& directions, const cmatrix& matrix)
{
    return product(directions.adjoint(), product(matrix, directions));
}

cmatrix orthonormal(cmatrix columns)
{
    orthonormalise(columns);
    return columns;
}

//! A basis with the ghosts last, the strongest of them first.
struct sorted_directions {
    cmatrix basis;
    Eigen::Index ghosts = 0;

    Eigen::Index emitters() const { return basis.cols() - ghosts; }
};

class ghost_search
{
public:
    ghost_search(const sample_matrix& beams, double noise_power, double threshold)
        : d_beams(beams), d_covariance(lagged_covariance(beams, 0)), d_noise(noise_power),
          d_threshold(threshold)
    {
    }

    //! Takes out one emitter after the other: the direction that those before it explain least.
    sorted_directions sort(bool with_copies) const
    {
        const Eigen::Index count = d_beams.rows();
        lag_regression copies(d_beams, copy_reach);
        lag_regression images(d_beams, image_reach);
        sorted_directions sorted{ cmatrix::Identity(count, count) };
        for (Eigen::Index kept = 1; kept < count; ++kept) {
            const cmatrix rest = sorted.basis.rightCols(count - kept);
            if (kept <= most_parents) {
                const sample_matrix parent =
                    mix_rows(sorted.basis.col(kept - 1).adjoint(), d_beams);
                images.add_predictor(parent.row(0).conjugate());
                if (with_copies)
                    copies.add_predictor(parent.row(0));
            }
            const cmatrix total = within(rest, d_covariance);
            if (total(0, 0).real() > weakest_sure_share * d_covariance(0, 0).real())
                continue;

            // A ridge as strong as the candidate keeps its own leakage into a parent from
            // predicting it. Which direction is the candidate shows only after a first try.
            cmatrix predicted;
            sorted_directions own;
            double ridge = total.diagonal().real().maxCoeff();
            for (int attempt = 0; attempt < 2; ++attempt) {
                predicted =
                    copies.explained(rest, ridge) + images.explained(rest, faint_ridge * ridge);
                own = least_predicted(total, predicted);
                make_unit(own.basis.col(0));
                ridge = within(own.basis.col(0), total)(0, 0).real();
            }
            if (own.emitters() == 0) {
                set_ghosts_last(rest, total, predicted, sorted);
                break;
            }
            sorted.basis.col(kept) = rest * own.basis.col(0);
            sorted.basis.rightCols(rest.cols() - 1) =
                rest * orthonormal(own.basis.rightCols(rest.cols() - 1));
        }
        return { orthonormal(sorted.basis), sorted.ghosts };
    }

    //! Takes out what the first `parents` predict of the other beams, by filters of little gain.
    sorted_directions sort_faint(Eigen::Index parents) const
    {
        const Eigen::Index count = d_beams.rows();
        sorted_directions sorted{ cmatrix::Identity(count, count) };
        lag_regression copies(d_beams, ripple_reach);
        lag_regression images(d_beams, image_reach);
        for (Eigen::Index j = 0; j < std::min<Eigen::Index>(parents, most_parents); ++j) {
            copies.add_predictor(d_beams.row(j));
            images.add_predictor(d_beams.row(j).conjugate());
        }
        const cmatrix faint = sorted.basis.rightCols(count - parents);
        const cmatrix total = within(faint, d_covariance);
        const double ridge = faint_copy_ratio * total(0, 0).real();
        const cmatrix predicted = copies.explained(faint, ridge) + images.explained(faint, ridge);
        const sorted_directions own = least_predicted(total, predicted);
        sorted.basis.rightCols(faint.cols()) = faint * own.basis;
        if (const cmatrix rest = orthonormal(own.basis.rightCols(own.ghosts)); own.ghosts > 0)
            set_ghosts_last(product(faint, rest), within(rest, total), within(rest, predicted),
                            sorted);
        return { orthonormal(sorted.basis), sorted.ghosts };
    }

private:
    //! Sorts directions w by w^H total w / w^H (predicted + noise) w, which is over 1 for an
    //! emitter. The best ratio nulls a strong echo, of which more may be unpredicted than a weak
    //! emitter has.
    sorted_directions least_predicted(const cmatrix& total, const cmatrix& predicted) const
    {
        cmatrix factor = (1 + unpredictable_share) * predicted;
        factor.diagonal().array() += d_threshold * d_noise;
        if (!cholesky(factor))
            return { cmatrix::Identity(total.rows(), total.rows()) };
        const cmatrix root = inverse_root(factor);
        const hermitian_eigen ratios(within(root, total));
        return { product(root, ratios.vectors()), (ratios.values().array() < 1).count() };
    }

    //! What is weak but not predicted stays: the frames decide on it.
    void set_ghosts_last(const cmatrix& rest, const cmatrix& total, const cmatrix& predicted,
                         sorted_directions& sorted) const
    {
        const hermitian_eigen parts(predicted);
        const rvector powers = within(parts.vectors(), total).diagonal().real();
        while (sorted.ghosts < rest.cols() &&
               parts.values()(sorted.ghosts) >
                   0.25 * std::max(powers(sorted.ghosts) - 0.85 * d_noise, 0.3 * d_noise))
            ++sorted.ghosts;
        const cmatrix directions = rest * parts.vectors();
        sorted.basis.rightCols(rest.cols()) << directions.rightCols(rest.cols() - sorted.ghosts),
            directions.leftCols(sorted.ghosts);
    }

    const sample_matrix& d_beams;
    cmatrix d_covariance;
    double d_noise;
    double d_threshold;
};

//! Whether a beam that is weak enough for an image is correlated with a stronger one's conjugate.
bool may_hold_images(const sample_matrix& beams, const rvector& powers)
{
    constexpr double least_coherence = 0.02;
    for (Eigen::Index i = 0; i < std::min<Eigen::Index>(beams.rows(), most_parents); ++i) {
        if (powers(beams.rows() - 1) * weakest_image_ratio > powers(i))
            break;
        const Eigen::RowVectorXcf mirrored = beams.row(i).conjugate();
        for (Eigen::Index j = i + 1; j < beams.rows(); ++j)
            if (std::norm(lag_product(beams.row(j), mirrored, 0)) >
                least_coherence * powers(i) * powers(j))
                return true;
    }
    return false;
}

} // namespace

Eigen::RowVectorXcf unpredicted_part(const sample_matrix& beams)
{
    const sample_matrix last = beams.bottomRows(1);
    lag_regression regression(last, copy_reach);
    for (Eigen::Index j = 0; j < std::min<Eigen::Index>(beams.rows() - 1, most_parents); ++j)
        regression.add_predictor(beams.row(j));
    return regression.residual(power_of(last.row(0)));
}

double thermal_share(const sample_matrix& beams, const rvector& powers, const waveform& quiet)
{
    const sample_matrix target = quiet;
    lag_regression copies(target, ripple_reach);
    for (Eigen::Index j = 0;
         j < std::min<Eigen::Index>(beams.rows(), most_parents) && powers(j) > faint_ridge; ++j)
        copies.add_predictor(beams.row(j));
    const double power = power_of(quiet);
    return 1 - copies.explained(cmatrix::Ones(1, 1), faint_ridge * power)(0, 0).real() / power;
}

cmatrix find_faint_copies(const sample_matrix& beams, const rvector& powers, double noise,
                          double threshold)
{
    const Eigen::Index parents = (faint_copy_ratio * powers.array() > powers(0)).count();
    if (parents == beams.rows())
        return cmatrix(beams.rows(), 0);
    const sorted_directions sorted = ghost_search(beams, noise, threshold).sort_faint(parents);
    return sorted.basis.rightCols(sorted.ghosts);
}

copy_set find_copies(const sample_matrix& beams, const waveform& noise, double threshold,
                     bool has_memory)
{
    rvector powers(beams.rows());
    for (Eigen::Index j = 0; j < beams.rows(); ++j)
        powers(j) = power_of(beams.row(j));
    const bool with_images = may_hold_images(beams, powers);
    if (powers.minCoeff() > weakest_sure_share * powers(0) || !(with_images || has_memory))
        return { cmatrix(beams.rows(), 0), !has_memory };
    const ghost_search search(beams, power_of(noise), threshold);
    const sorted_directions images =
        with_images ? search.sort(false)
                    : sorted_directions{ cmatrix::Identity(beams.rows(), beams.rows()) };

    // Emitters on different frequencies predict each other too, through what each beam lets in of
    // the other. Unlike a copy, they come apart again under a plain unmixing.
    const Eigen::Index independent =
        !has_memory || images.emitters() == 1
            ? images.emitters()
            : count_independent_waveforms(
                  images.ghosts == 0
                      ? beams
                      : mix_rows(images.basis.leftCols(images.emitters()).adjoint(), beams),
                  noise);
    if (independent == images.emitters())
        return { images.basis.rightCols(images.ghosts) };
    const sorted_directions all = search.sort(true);
    return { all.basis.rightCols(std::min(all.ghosts, beams.rows() - independent)),
             all.emitters() <= independent };
}

} // namespace gr::subspace
