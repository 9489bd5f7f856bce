// SPDX-License-Identifier: GPL-3.0-or-later
#include "untangling.h"

#include "common/hermitian_eigen.h"
#include "waveform_tests.h"
#include "waveforms/waveform_separator.h"

namespace gr::subspace::tiles {
namespace {

//! Samples of the band that some cells cover, with unit noise, a few for each row. Cells would not
//! do: a carrier that fills every other one looks Gaussian. Near a row's centre, the sum of its
//! bins is the signal under the bank's window, which is about exp(-1.5 t^2) at t hops.
Eigen::RowVectorXcf rough_samples(const sample_matrix& cells, int first_bin, int per_row)
{
    const double noise = 1.95 * static_cast<double>(cells.rows()) - 0.9;
    sample_matrix samples = sample_matrix::Zero(per_row, cells.cols());
    for (int k = 0; k < per_row; ++k) {
        const double t = (k + 0.5) / per_row - 0.5;
        for (int b = 0; b < cells.rows(); ++b)
            samples.row(k) +=
                cells.row(b) * sample(std::polar(std::exp(1.5 * t * t) / std::sqrt(noise),
                                                 pi * (first_bin + b) * t));
    }
    return samples.reshaped().transpose();
}

//! Moves a signature towards a measurement of it, by Kalman's gain.
void move_towards(track& known, band bins, int middle, const cvector& found, double variance)
{
    const cvector old = known.signature_at(middle);
    const double gain = 1 / (1 + known.separation * variance);
    const cvector step = gain * (found * std::polar(1.0, std::arg(found.dot(old))) - old);
    for (int bin = bins.begin; bin < bins.end; ++bin)
        known.set_signature({ bin, bin + 1 }, (known.signature_at(bin) + step).normalized());
    known.separation += 1 / variance;
    if (gain > 0.3)
        known.forget_sums();
}

} // namespace

bool bridge(track& wide, const track& narrow, bool unsettled)
{
    constexpr int widest = 2 * group_bins;
    const band gap = narrow.reach & wide.reach;
    const bool below = wide.core.holds(gap.begin - 2);
    const bool above = wide.core.holds(gap.end + 1);
    if (gap.empty() || gap.size() > widest || !(below || above))
        return false;
    const int first_bin = below ? gap.begin - 2 : gap.end + 1;
    const int last_bin = above ? gap.end + 1 : gap.begin - 2;
    const double beside = (wide.power_at(first_bin) + wide.power_at(last_bin)) / 2;
    const bool swollen = wide.total_power(narrow.core) > 1.3 * beside * narrow.core.size() &&
                         beside > wide.level() / 2;
    const bool could_tilt = narrow.level() > 0.01 * beside && beside > wide.level() / 10;
    if (!swollen && !(unsettled && could_tilt))
        return false;

    const cvector first = wide.signature_at(first_bin);
    cvector last = wide.signature_at(last_bin);
    last *= std::polar(1.0, std::arg(last.dot(first)));
    for (int bin = gap.begin; bin < gap.end; ++bin) {
        const double along = (bin - gap.begin + 2.0) / (gap.size() + 3);
        wide.set_signature({ bin, bin + 1 }, (first + along * (last - first)).normalized());
        float& power = wide.group(bin / group_bins).power[bin % group_bins];
        power = std::min(power, static_cast<float>(beside));
    }
    return true;
}

bool find_survivor(air& heard, track& a, track& b)
{
    constexpr double steady_seconds = 0.02; // for which two carriers seldom keep in step
    const row length = std::max<row>(heard.plane.rows_in(steady_seconds), 32);
    const box area =
        shared_box(heard, a, b.core, b.rows & period{ heard.block.end - length, heard.block.end });
    if (area.rows.size() < std::min<row>(length, heard.window.size() / 2) || !a.state.on ||
        !b.state.on)
        return false;
    const sample_matrix y = beam_cells(heard, a, area);
    const sample_matrix x = beam_cells(heard, b, area);
    if (std::norm(x.conjugate().cwiseProduct(y).sum()) < 0.8 * x.squaredNorm() * y.squaredNorm())
        return false;

    const int middle = area.bins.nearest(a.strongest_bin());
    const hermitian_eigen eigen(residual_covariance(heard, area, { &a, &b }));
    const cvector found = eigen.vectors().col(0);
    const auto distance = [&](const track& known) {
        return 1 - std::norm(found.dot(known.signature_at(middle)));
    };
    track& survivor = b.heard_alone || (!a.heard_alone && distance(a) < distance(b)) ? a : b;
    const track& other = &survivor == &a ? b : a;
    // Two carriers that are in step have the power of both, which the weaker cannot have had.
    const double power = (eigen.values()[0] - 1) * area.bins.size();
    if (power > 4 * survivor.total_power(area.bins) && 2 * power > other.total_power(area.bins))
        return false;
    // Its waveforms may have told its signature well enough to rule this one out.
    if (survivor.heard_alone || distance(other) < 0.02 ||
        distance(survivor) > 0.005 + 30 / (survivor.separation + 1) ||
        survivor.core.size() > group_bins)
        return false;
    survivor.set_signature(survivor.reach,
                           found *
                               std::polar(1.0, std::arg(found.dot(survivor.signature_at(middle)))));
    survivor.forget_sums();
    survivor.separation = 0;
    return true;
}

bool untangle(air& heard, track& a, track& b, period rows)
{
    constexpr double widest_ratio = 300; // beyond which the weaker one's place is lost in the error
    constexpr double most_doubt = 0.05;
    track& narrow = a.core.size() < b.core.size() ? a : b;
    track& wide = &narrow == &a ? b : a;
    if ((a.heard_alone && b.heard_alone) || a.is_brief() || b.is_brief())
        return false;
    const bool wide_is_known = wide.heard_alone || wide.core.size() > 3 * narrow.reach.size();
    box area = shared_box(heard, narrow, wide.core, wide.rows & rows);
    area.bins = area.bins.widened(area.bins.empty() ? 0 : 2) & a.reach & b.reach;
    const double ratio = a.total_power(area.bins) / b.total_power(area.bins);
    const int per_row = std::max(2, area.rows.size() < waveform_separator::fewest_samples / 2
                                        ? area.bins.size()
                                        : area.bins.size() / 2);
    if (area.bins.empty() || per_row * area.rows.size() < waveform_separator::fewest_samples ||
        ratio > widest_ratio || ratio < 1 / widest_ratio || (wide_is_known && narrow.heard_alone))
        return false;

    constexpr double harmless = 0.1; // power of a third signal, over the weaker one's
    for (const track* third : heard.meeting(area, &a))
        if (third != &b && !third->is_brief() &&
            third->total_power(area.bins) >
                harmless * std::min(a.total_power(area.bins), b.total_power(area.bins)))
            return false;

    const int middle = area.bins.nearest(narrow.strongest_bin());
    cmatrix plane(heard.plane.channels, 2);
    plane << a.signature_at(middle), b.signature_at(middle);
    plane.col(1) -= plane.col(0) * plane.col(0).dot(plane.col(1));
    const double apart = plane.col(1).squaredNorm();
    if (apart < 0.02)
        return false;
    plane.col(1).normalize();
    sample_matrix beams(2, per_row * area.rows.size());
    for (int k = 0; k < 2; ++k)
        beams.row(k) = rough_samples(beam_cells(heard, plane.col(k), area),
                                     area.bins.begin - heard.plane.hop(), per_row);
    // Carriers that keep in step are one waveform. Two span det R = P_a P_b sin^2 of the angle.
    const Eigen::Array2d own = beams.rowwise().squaredNorm().cast<double>();
    const double spanned = own.prod() - std::norm(cdouble(beams.row(0).dot(beams.row(1))));
    if (3 * spanned < apart * ratio * std::pow(own.sum() / (1 + ratio), 2))
        return false;
    waveform_separator separator;
    separator.run(beams, 2);
    // Narrow signals fill few of their cells, so their chance correlation is larger than it looks.
    const double doubt =
        std::max(separator.doubts().maxCoeff(), 1 / static_cast<double>(area.rows.size()));
    if (!(separator.doubts().maxCoeff() < most_doubt))
        return false;

    // The better known of the two takes the signature that is nearer to its own.
    cmatrix found = plane.lazyProduct(separator.signatures());
    const rvector powers = found.colwise().squaredNorm();
    found.colwise().normalize();
    const bool narrow_leads =
        !wide_is_known &&
        (narrow.heard_alone || narrow.total_power(area.bins) > wide.total_power(area.bins));
    const track& leader = narrow_leads ? narrow : wide;
    const rvector likeness = (found.adjoint() * leader.signature_at(middle)).cwiseAbs2();
    const bool leader_is_sure = leader.heard_alone || (wide_is_known && !narrow_leads);
    if (leader_is_sure && likeness.maxCoeff() < 0.9)
        return false; // the waveforms have misled
    for (track* each : { &a, &b }) {
        const int k = (likeness[0] > likeness[1]) == (each == &leader) ? 0 : 1;
        if (!each->heard_alone && !(each == &wide && wide_is_known))
            move_towards(*each,
                         each->reach & (each == &wide ? narrow.reach.widened(4) : narrow.reach),
                         middle, found.col(k), doubt * powers[1 - k] / powers[k]);
    }
    return true;
}

} // namespace gr::subspace::tiles
