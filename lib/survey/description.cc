// SPDX-License-Identifier: GPL-3.0-or-later
#include "description.h"

#include "common/dense.h"
#include "common/hermitian_eigen.h"

namespace gr::subspace::tiles {

occupied_band band_of(const track& known, const grid& plane)
{
    constexpr double outside = 0.005; // of the power, on each side
    constexpr double centre_share =
        0.1; // the middle is taken further in, where noise moves it less
    constexpr double window_width = 2.3; // that the bank gives a carrier
    const auto width_of = [](std::pair<double, double> edges) {
        return edges.second - edges.first;
    };
    const auto middle_of = [](std::pair<double, double> edges) {
        return (edges.first + edges.second - 1) / 2;
    };
    // Skirts count as far as they stand over the standard error of a bin's energy.
    const auto floor = static_cast<float>(
        known.measured_rows *
        std::min(1 / std::sqrt(snapshots_in(1, std::max(known.measured_rows, 1.0))),
                 known.level() / 8));
    const double blurred =
        width_of(known.quantiles(&track_group::energy, outside, 1 - outside, floor));
    occupied_band found{
        middle_of(known.quantiles(&track_group::energy, centre_share, 1 - centre_share)),
        std::sqrt(std::max(blurred * blurred - window_width * window_width, 1.0)), 0
    };
    constexpr double clear_level = 3; // under which noise hides the flanks of a fine spectrum
    if (known.fine.segments() > 0 &&
        (known.level() * std::clamp(std::sqrt(known.fine.segments() / 32.0), 1.0, 3.0) >
             clear_level ||
         known.is_tone()) &&
        blurred < std::min(known.core.size() + 3.5, fine_spectrum::most_bins - 4.0)) {
        constexpr double line_width = 0.2;
        found.middle = known.is_tone()
                           ? known.fine.peak() - 0.5
                           : middle_of(known.fine.quantiles(centre_share, 1 - centre_share));
        found.width = std::max(width_of(known.fine.quantiles(outside, 1 - outside)), line_width);
    }

    double energy = 0;
    for (int g = groups_of(known.reach).begin; g < groups_of(known.reach).end; ++g)
        energy += known.group(g).energy.sum();
    const double rows =
        std::max(known.measured_rows - known.margins.first - known.margins.second, 1.0);
    found.snr = std::max(energy, 1e-3) / (rows * plane.channels * found.width);
    return found;
}

double distance_between(cvector a, cvector b, const cmatrix& a_hidden, const cmatrix& b_hidden)
{
    const auto n = static_cast<int>(a.size());
    cmatrix basis(n, a_hidden.cols() + b_hidden.cols());
    int count = 0;
    for (const cmatrix* hidden : { &a_hidden, &b_hidden })
        for (int k = 0; k < hidden->cols() && count + 2 < n; ++k) {
            basis.col(count) = hidden->col(k).normalized();
            remove_parts(&basis(0, count), basis, count, n);
            if (basis.col(count).squaredNorm() > 0.1)
                make_unit(basis.col(count++));
        }
    remove_parts(a.data(), basis, count, n);
    remove_parts(b.data(), basis, count, n);
    return 1 - std::norm(a.dot(b)) / (a.squaredNorm() * b.squaredNorm());
}

// A tile shows the signature b only through its nulls Z, as Z v. The best b makes
//     sum of |(Z v)^H Z b|^2  /  sum of |Z v|^2 |Z b|^2
// largest, which is 1 if every tile agrees. Where the nulls move from tile to tile, as those on a
// jammer with echoes do, that gives all of b. Where they stay, the track's own signature fills in.
common_signature::common_signature(const track& known)
    : vector(known.signature_at(known.strongest_bin())), hidden(vector.size(), 0),
      snapshots(std::max(known.sums.snapshots, 1.0)), error(known.signature_error())
{
    constexpr double own_weight = 0.003;
    constexpr double hardly_seen = 0.2;
    const signature_sums& sums = known.sums;
    const double total = sums.assumed.trace().real();
    if (!(total > 0))
        return;
    cmatrix root = sums.visible;
    root.diagonal().array() += own_weight * total;
    if (!cholesky(root))
        return;
    root = inverse_root(root);
    hermitian_eigen eigen(
        product(root.adjoint(), product(sums.seen + own_weight * sums.assumed, root)));
    vector = product(root, eigen.vectors().col(0)).normalized();

    eigen.compute(sums.visible);
    const rvector seen = eigen.values() / eigen.values()[0];
    const Eigen::Index count = (seen.array() < hardly_seen).count();
    constexpr double most_doubt = 0.5;
    const double by_waveforms = std::min(most_doubt, 2 / std::sqrt(known.separation + 1));
    const rvector doubt = (known.heard_alone ? 0.03 : by_waveforms) *
                          (own_weight / (own_weight + seen.tail(count).array().max(0))).sqrt();
    hidden = eigen.vectors().rightCols(count) * doubt.asDiagonal();
}

} // namespace gr::subspace::tiles
