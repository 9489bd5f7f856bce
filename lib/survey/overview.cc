// SPDX-License-Identifier: GPL-3.0-or-later
#include "overview.h"

namespace gr::subspace::tiles {

void overview::add(const band_powers& block)
{
    if (d_counts.size() == 0) {
        d_sums = { block.sample_start, block.samples_per_column,
                   Eigen::ArrayXXf::Zero(std::min<Eigen::Index>(block.powers.rows(), most_bins),
                                         most_columns) };
        d_counts.setZero(most_columns);
    }
    const Eigen::Index bins = d_sums.powers.rows();
    if (block.powers.rows() < bins)
        return; // a stretch too short for the usual grid
    for (Eigen::Index t = 0; t < block.powers.cols(); ++t) {
        const std::uint64_t since =
            block.sample_start + t * block.samples_per_column - d_sums.sample_start;
        for (; since / d_sums.samples_per_column >= most_columns; d_sums.samples_per_column *= 2) {
            for (Eigen::Index k = 0; k < most_columns / 2; ++k) {
                d_sums.powers.col(k) = d_sums.powers.col(2 * k) + d_sums.powers.col(2 * k + 1);
                d_counts[k] = d_counts[2 * k] + d_counts[2 * k + 1];
            }
            d_sums.powers.rightCols(most_columns / 2).setZero();
            d_counts.tail(most_columns / 2).setZero();
        }
        const auto column = static_cast<Eigen::Index>(since / d_sums.samples_per_column);
        if (block.powers.rows() == bins)
            d_sums.powers.col(column) += block.powers.col(t);
        else
            d_sums.powers.col(column) +=
                block.powers.col(t).reshaped(Eigen::AutoSize, bins).colwise().mean().transpose();
        ++d_counts[column];
        d_columns = column + 1;
    }
}

band_powers overview::result() const
{
    return { d_sums.sample_start, d_sums.samples_per_column,
             d_sums.powers.leftCols(d_columns).rowwise() /
                 d_counts.head(d_columns).max(1.F).transpose() };
}

} // namespace gr::subspace::tiles
