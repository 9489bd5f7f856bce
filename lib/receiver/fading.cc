// SPDX-License-Identifier: GPL-3.0-or-later
#include "fading.h"

#include "common/dense.h"
#include "common/hermitian_eigen.h"

#include <algorithm>

namespace gr::subspace {
namespace {

constexpr double snapshots_a_block = 1.5; // so that the next block's modulation is a new draw
constexpr int fewest_blocks = 16;
constexpr int most_fading_parents = 4;

// Shares of a direction's power: one that makes it a copy, and one that hints at a further parent.
constexpr double least_faded = 0.6;
constexpr double partly_faded = 0.1;

//! Predicts the weaker beams from the first few, block by block. A block whose covariance with the
//! parents is P among them and C for the rest gets the gains G = C P^-1 of its two neighbours. That
//! takes G H^H + H G^H out of its covariance, with H = C - G P / 2.
class block_regression
{
public:
    block_regression(const sample_matrix& beams, double noise, Eigen::Index length)
        : d_beams(beams), d_noise(noise), d_length(length), d_blocks(beams.cols() / length)
    {
    }

    //! The covariance that is predicted of the other beams, with one more parent than last time.
    cmatrix add_parent()
    {
        const Eigen::Index m = ++d_parents;
        const Eigen::Index rest = d_beams.rows() - m;
        cmatrix means(d_beams.rows(), m * d_blocks);
        for (Eigen::Index b = 0; b < d_blocks; ++b) {
            if (m > 1)
                means.middleCols(m * b, m - 1) = d_means.middleCols((m - 1) * b, m - 1);
            row_products(d_beams, m - 1, b * d_length, d_length, &means(0, m * b + m - 1));
            means.col(m * b + m - 1) *= 1 / static_cast<double>(d_length);
        }
        d_means.swap(means);

        d_gains.resize(rest, m * d_blocks);
        d_halves = d_means.bottomRows(rest);
        for (Eigen::Index b = 0; b < d_blocks; ++b) {
            d_sum = block(b > 0 ? b - 1 : 1) + block(b + 1 < d_blocks ? b + 1 : b - 1);
            auto gains = d_gains.middleCols(m * b, m);
            gains = gains_of_sum();
            d_halves.middleCols(m * b, m) -= 0.5 * gains.lazyProduct(block(b).topRows(m));
        }
        const cmatrix half =
            product(d_gains, d_halves, operand::adjoint) / static_cast<double>(d_blocks);
        return half + half.adjoint();
    }

    //! Emitters that take turns leave one of two gains, which differ along one line, in any mixture
    //! of them. So the first cross term keeps its phase, up to a sign that flips with each turn.
    bool takes_turns() const
    {
        cdouble squares = 0;
        double energy = 0;
        int flips = 0;
        for (Eigen::Index b = 0; b < d_blocks; ++b) {
            const cdouble cross = block(b)(d_parents, 0);
            squares += cross * cross;
            energy += std::norm(cross);
            flips += b > 0 && (cross * std::conj(block(b - 1)(d_parents, 0))).real() < 0 ? 1 : 0;
        }
        return std::abs(squares) > 0.8 * energy && flips >= 4; // a steady drift flips once
    }

    //! One emitter that follows another makes the gains jump. Fading moves them in many frames,
    //! where one set for the whole frame then predicts less.
    bool moves_within_frames(Eigen::Index run)
    {
        constexpr double noticeable = 0.2; // of the noise
        const Eigen::Index span = std::max<Eigen::Index>(run / d_length, 3);
        Eigen::Index moving = 0;
        for (Eigen::Index first = 0; first + span <= d_blocks; first += span) {
            d_sum.setZero();
            for (Eigen::Index b = first; b < first + span; ++b)
                d_sum += block(b);
            const cmatrix cross = d_sum.bottomRows(d_gains.rows());
            const auto part = [&](const cmatrix& all) {
                return all.middleCols(first * d_parents, span * d_parents).reshaped();
            };
            const double gained = 2 * part(d_gains).dot(part(d_halves)).real() -
                                  gains_of_sum().reshaped().dot(cross.reshaped()).real();
            moving += gained > noticeable * d_noise * static_cast<double>(span) ? 1 : 0;
        }
        return 3 * moving > d_blocks / span;
    }

private:
    Eigen::Ref<const cmatrix> block(Eigen::Index b) const
    {
        return d_means.middleCols(d_parents * b, d_parents);
    }

    //! Turns [P; C] into [I; C P^-1] by column operations.
    Eigen::Ref<const cmatrix> gains_of_sum()
    {
        d_sum.diagonal().array() += d_noise;
        for (Eigen::Index j = 0; j < d_parents; ++j) {
            d_sum.col(j) *= 1 / d_sum(j, j).real();
            for (Eigen::Index other = 0; other < d_parents; ++other)
                if (other != j)
                    d_sum.col(other) -= cdouble(d_sum(j, other)) * d_sum.col(j);
        }
        return d_sum.bottomRows(d_sum.rows() - d_parents);
    }

    const sample_matrix& d_beams;
    double d_noise;
    Eigen::Index d_length; //!< of a block
    Eigen::Index d_blocks;
    Eigen::Index d_parents = 0;
    cmatrix d_means;  //!< [P; C] of one block after the other
    cmatrix d_gains;  //!< G, likewise
    cmatrix d_halves; //!< H
    cmatrix d_sum;
};

} // namespace

cmatrix find_fading(const sample_matrix& beams, double noise, Eigen::Index run)
{
    // Only lags between neighbouring blocks matter. Counting all, a pause in a voice would make the
    // blocks outlast the fades.
    const double snapshot = samples_per_snapshot(beams.row(0), 2 * snapshots_a_block);
    const Eigen::Index length =
        std::max<Eigen::Index>({ 16, run / 8, std::lround(snapshots_a_block * snapshot) });
    cmatrix best(beams.rows(), 0);
    if (beams.cols() / length < fewest_blocks)
        return best;
    rvector amplitudes(beams.rows());
    for (Eigen::Index j = 0; j < beams.rows(); ++j)
        amplitudes(j) = std::sqrt(std::max(power_of(beams.row(j)) - noise, 0.3 * noise));

    block_regression regression(beams, noise, length);
    const Eigen::Index fewest_left = std::max<Eigen::Index>(beams.rows() - most_fading_parents, 1);
    for (Eigen::Index rest = beams.rows() - 1; rest >= fewest_left && rest > best.cols(); --rest) {
        const rvector unit = amplitudes.tail(rest).cwiseInverse();
        const hermitian_eigen shares(
            cmatrix(unit.asDiagonal() * regression.add_parent() * unit.asDiagonal()));
        const Eigen::Index faded = (shares.values().array() > least_faded).count();
        if (faded > best.cols() && regression.moves_within_frames(run) &&
            !regression.takes_turns()) {
            best.setZero(beams.rows(), faded);
            best.bottomRows(rest) =
                amplitudes.tail(rest).asDiagonal() * shares.vectors().leftCols(faded);
        }
        if (shares.values()(0) < partly_faded)
            break;
    }
    return best;
}

} // namespace gr::subspace
