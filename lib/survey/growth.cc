// SPDX-License-Identifier: GPL-3.0-or-later
#include "growth.h"

#include "common/hermitian_eigen.h"
#include "receiver/dimension_test.h"

#include <map>

namespace gr::subspace::tiles {
namespace {

//! Steps over the bins from a track's strongest, for as long as they show its signature. The
//! signature follows what it meets, so echoes may turn it all the way across a wide signal.
class bin_march
{
public:
    bin_march(air& heard, track& growing)
        : d_air(heard), d_track(growing), d_rows(growing.rows & heard.window),
          d_start(growing.strongest_bin()), d_level(growing.level())
    {
        // Stripes are as narrow as lets the signal show in each.
        const double snapshots = 16 * std::pow(1 + 1 / d_level, 2);
        while (d_width < group_bins && snapshots_in(d_width, length()) < snapshots)
            d_width *= 2;
        d_start = d_start / d_width * d_width;
    }

    void run()
    {
        const int first_group = d_start / group_bins;
        const cvector first = d_track.signature_at(d_start);
        look(first_group, first);
        const stripe start = stripe_at(d_start);
        d_impurity = std::max(start.off_beam, 0.0) / std::max(start.power, 1e-9);
        const int end = walk(1, start) + d_width;
        const int begin = walk(-1, start);

        d_track.set_reach({ begin, end });
        for (int g = groups_of(d_track.reach).begin; g < groups_of(d_track.reach).end; ++g) {
            const looked_group& seen = d_groups.at(g);
            const lanes inside = mask_of(d_track.reach, g);
            fill(d_track.group(g).signature.data(), corrected(seen, inside));
            const float fallback = 1e-3F * static_cast<float>(length());
            d_track.group(g).power = inside * seen.sums.weighted / (seen.sums.weight + fallback);
        }
        d_track.find_core();
    }

private:
    struct looked_group {
        cvector signature;
        beam_measure sums;
    };
    //! Means over the cells.
    struct stripe {
        double power, off_beam, gain, leakage;
    };

    double length() const { return static_cast<double>(d_rows.size()); }

    void look(int group, const cvector& signature)
    {
        lane_vector steered(signature.size());
        fill(steered.data(), signature);
        // Only twins stronger than the track hide it, but all other signals are nulled.
        const viewpoint view{ &d_track, nullptr, steered.data(),
                              lanes::Constant(static_cast<float>(d_level)), 0 };
        d_groups[group] = { signature, measure(d_air, group, { bins_of(group), d_rows }, steered,
                                               view, true) };
    }

    stripe stripe_at(int bin) const
    {
        const beam_measure& sums = d_groups.at(bin / group_bins).sums;
        const auto mean = [&](const lanes& values) {
            return values.segment(bin % group_bins, d_width).sum() / (d_width * length());
        };
        return { mean(sums.excess), mean(sums.off_beam), mean(sums.gain), mean(sums.leakage) };
    }

    //! The signature that these bins show, as far as they are to be believed over the old one.
    cvector corrected(const looked_group& seen, const lanes& bins) const
    {
        constexpr double old_certainty = 30;
        const double weight = std::max((seen.sums.excess * bins).sum(), 0.F) +
                              old_certainty * 2 * (1 + 1 / d_level) * seen.signature.size();
        cvector signature = seen.signature;
        for (int i = 0; i < signature.size(); ++i)
            signature[i] += (seen.sums.correction[i] * bins).sum() / weight;
        return signature.normalized();
    }

    //! The log likelihood that a stripe holds the signal. Power off the beam, beyond what the
    //! first stripe had, means another signature, and counts against it.
    double evidence(const stripe& here) const
    {
        constexpr double off_beam_penalty = 3;
        constexpr double faintest = 0.4; // power that is followed out along the skirts
        const double snapshots = snapshots_in(d_width, length());
        const double chance = 3 * std::sqrt(d_air.plane.channels / snapshots) + 3 * here.leakage;
        const double foreign =
            here.off_beam - 1.5 * d_impurity * std::max(here.power, 0.0) - chance;
        const double power = here.power - here.leakage - off_beam_penalty * std::max(foreign, 0.0);
        const double sought = std::min(d_level * here.gain, faintest) + 1e-6;
        return snapshots * ((1 + power) * sought / (1 + sought) - std::log1p(sought));
    }

    //! Returns the first bin of the last stripe that belongs.
    int walk(int direction, const stripe& start)
    {
        constexpr double give_up = 10; // log likelihood
        // After a fall this deep, such a rise is another signal.
        constexpr double valley_depth = 10;
        constexpr double valley_rise = 4;
        int last = d_start;
        int lowest_at = d_start;
        double doubt = 0;
        double highest = start.power + 1;
        double lowest = highest;
        for (int bin = d_start + direction * d_width;
             d_air.plane.all_bins().holds(bin) && doubt < give_up; bin += direction * d_width) {
            const int group = bin / group_bins;
            if (d_groups.count(group) == 0) {
                const band taken =
                    band{ last, last + d_width }.widened(group_bins / 2 - 1) &
                    (band{ d_start, d_start + d_width } | band{ last, last + d_width });
                look(group,
                     corrected(d_groups.at(group - direction), mask_of(taken, group - direction)));
            }
            const stripe here = stripe_at(bin);
            // A gap may be a tenth as wide as the signal so far. A pulse's is a stripe more, since
            // a stronger signal in a part of one spoils it all.
            const double gap_stripes = 2.5 / d_width + std::abs(bin - d_start) / (10.0 * d_width) +
                                       (d_track.is_brief() && here.leakage > d_level / 100 ? 1 : 0);
            doubt = std::max(0.0, doubt - std::max(evidence(here), -give_up / gap_stripes));
            if (here.gain > 0.1 && !d_track.is_brief()) {
                const double power = std::max(here.power, 0.0) / here.gain + 1;
                if (lowest * valley_depth < highest && power > valley_rise * lowest)
                    return direction * (last - lowest_at) < 0 ? last : lowest_at;
                if (power < lowest || power > highest)
                    lowest = power, lowest_at = bin;
                highest = std::max(highest, power);
            }
            last = doubt == 0 && here.gain > 0.01 ? bin : last;
        }
        return last;
    }

    air& d_air;
    track& d_track;
    period d_rows;
    int d_start;
    double d_level;
    int d_width = 1;
    double d_impurity = 0;
    std::map<int, looked_group> d_groups;
};

// A beam that nulls the known signals holds the newcomer alone. So regressing the cells on it gives
// the newcomer's whole signature, also its part along theirs. But a share of their power leaks into
// that part, which is kept only as far as they are weak enough.
void complete_signature(air& heard, track& growing, box area)
{
    constexpr double leaked_amplitude = 0.04;
    const int n = heard.plane.channels;
    if (heard.meeting(area, &growing).empty())
        return;
    constexpr int widest = 2 * group_bins; // over which one signature holds
    const int middle = growing.strongest_bin();
    area.bins = area.bins & band{ middle, middle }.widened(widest / 2);
    const sample_matrix y = beam_cells(heard, growing, area);
    const auto cells = static_cast<double>(y.size());
    const cvector old = growing.signature_at(middle);
    cvector whole(n);
    for (int i = 0; i < n; ++i)
        whole[i] = y.reshaped<Eigen::RowMajor>().dot(
            beam_cells(heard, cvector::Unit(n, i), area).reshaped<Eigen::RowMajor>());
    const double excess = std::max(y.squaredNorm() / cells - 1, 1e-3);
    whole = (whole / cells - old) / excess;
    const double power = excess * whole.squaredNorm();
    const double others = std::max(excess_power(heard, area) - power, 0.0);
    const double error =
        std::pow(others * leaked_amplitude / excess, 2) + others / (excess * snapshots_in(area));
    const cvector added = (whole - old * old.dot(whole)) / (1 + 10 * error);
    lane_vector step(n);
    fill(step.data(), added / std::max(std::abs(old.dot(whole)), 1e-3));
    for (int g = groups_of(growing.reach).begin; g < groups_of(growing.reach).end; ++g) {
        track_group& group = growing.group(g);
        for (int i = 0; i < n; ++i)
            group.signature[i] += step[i];
        group.power *= normalise(group.signature.data(), n);
    }
}

// A sweep leaves any box by its corners. Twice the time then shows more bins, at the same power.
void follow_sweep(air& heard, track& grown)
{
    constexpr int narrowest = 12;
    while (grown.core.size() > narrowest &&
           2 * grown.core.size() < heard.plane.bins + heard.plane.bins / 2 &&
           grown.rows.size() < 2 * heard.plane.pause()) {
        track longer = grown;
        longer.rows = grown.rows.widened(grown.rows.size()) & heard.window;
        bin_march(heard, longer).run();
        if (longer.core.size() < 1.2 * grown.core.size() ||
            longer.total_power() < 0.55 * grown.total_power() || !trace(heard, longer, grown.rows))
            return;
        bin_march(heard, longer).run();
        if (longer.core.size() < 1.2 * grown.core.size())
            return;
        grown = std::move(longer);
    }
}

//! The unbroken run of rows around a seed, up to `reach` on each side, that keeps some of its
//! power.
period rows_near(air& heard, const track& seed, period rows, row reach)
{
    constexpr row step = 4;
    const period around = rows.widened(reach) & heard.window;
    const Eigen::ArrayXf powers =
        beam_cells(heard, seed, { seed.core, around }).cwiseAbs2().colwise().mean().transpose();
    const auto holds = [&](row first) {
        return first >= around.begin && first + step <= around.end &&
               powers.segment(first - around.begin, step).mean() - 1 > seed.level() / 8;
    };
    while (holds(rows.begin - step))
        rows.begin -= step;
    while (holds(rows.end))
        rows.end += step;
    return rows;
}

//! A box with the main eigenvector of what the known signals leave in it.
struct sprout {
    sprout(air& heard, const box& where) : area(where)
    {
        const hermitian_eigen eigen(residual_covariance(heard, area));
        signature = eigen.vectors().col(0);
        power = eigen.values()[0] - 1;
        purity = power / eigen.values()[1];
    }

    std::unique_ptr<track> as_track(air& heard) const
    {
        auto made = std::make_unique<track>(area, signature, power);
        complete_signature(heard, *made, area);
        return made;
    }

    box area;
    cvector signature;
    double power;
    double purity; //!< over the next dimension
};

//! A small tile tells neighbours apart badly. So a track starts from more rows if it can, and from
//! one side of a tile that lies across two signals.
std::unique_ptr<track> start_from(air& heard, const box& tile)
{
    constexpr row more_rows = 32;
    constexpr double mixed = 30;
    sprout best(heard, tile);
    if (!(best.power > 0))
        return nullptr;
    if (tile.rows.size() < more_rows && tile.bins.size() <= group_bins) {
        const period rows = rows_near(heard, *best.as_track(heard), tile.rows, more_rows);
        if (rows.size() >= 3 * tile.rows.size()) {
            const sprout longer(heard, { tile.bins, rows });
            if (longer.power > best.power / 8 &&
                (std::norm(longer.signature.dot(best.signature)) > 0.5 || longer.purity < mixed))
                best = longer;
        }
    }
    const box whole = best.area;
    const double least_power = std::max(best.power / 8, mixed);
    if (best.purity < mixed && best.power > mixed && whole.bins.size() <= group_bins &&
        whole.rows.size() >= more_rows / 2)
        for (const int bin : { whole.bins.begin, whole.bins.end - 1 }) {
            const sprout side(heard, { { bin, bin + 1 }, whole.rows });
            if (side.power > least_power && side.purity > 3 * best.purity)
                best = side;
        }
    return best.as_track(heard);
}

// The bank spreads each bin over its neighbours, even where another signal hides that. They are
// nulled now, but measured only when the signals beside them are known.
void add_flanks(track& grown, const grid& plane)
{
    constexpr int spread_bins = 3;
    const band marched = grown.reach;
    grown.set_reach((marched | grown.core.widened(spread_bins)) & plane.all_bins());
    for (int bin = grown.reach.begin; bin < grown.reach.end; ++bin) {
        const int edge = marched.nearest(bin);
        const float share = std::pow(0.25F, static_cast<float>(std::abs(bin - edge)));
        for (lanes track_group::*profile : { &track_group::power, &track_group::peak })
            (grown.group(bin / group_bins).*profile)[bin % group_bins] =
                share * (grown.group(edge / group_bins).*profile)[edge % group_bins];
    }
}

bool stands_out(air& heard, const track& grown)
{
    const auto shows_in = [&](const box& area) {
        constexpr double quantile = 7; // noise passes once in 10^14 boxes, of which a day has 10^11
        return has_dimension(residual_covariance(heard, area, { &grown }), snapshots_in(area),
                             quantile, heard.noise_tolerance);
    };
    // A strong signal needs few snapshots to prove itself, unless another track hides just those.
    const double enough = 100 * heard.plane.channels * std::pow(1 + 3 / grown.level(), 2);
    const box whole{ grown.core, grown.rows & heard.window };
    const auto spare = static_cast<int>(whole.bins.size() * (1 - enough / snapshots_in(whole)));
    const int middle = grown.strongest_bin();
    const band few =
        whole.bins & band{ middle, middle + 1 }.widened(whole.bins.size() - std::max(spare, 0));
    return shows_in({ few, whole.rows }) || (!(few == whole.bins) && shows_in(whole));
}

} // namespace

bool has_dimension(const cmatrix& covariance, double snapshots, double quantile, double tolerance)
{
    const auto test = dimension_test::tracy_widom(static_cast<int>(covariance.rows()), snapshots,
                                                  quantile, tolerance);
    hermitian_eigen eigen(covariance);
    if (test.apply(eigen.values().data()).dimension == 0 || !(eigen.values()[0] > test.bound(0)))
        return false;
    // Channels whose filters differ have unequal noise at the band's edge. A signal correlates
    // them.
    const rvector scale = covariance.diagonal().real().cwiseMax(1).cwiseSqrt().cwiseInverse();
    cmatrix correlation = scale.asDiagonal() * covariance * scale.asDiagonal();
    correlation.diagonal().setOnes();
    eigen.compute(correlation);
    return dimension_test::tracy_widom(static_cast<int>(covariance.rows()), snapshots, quantile / 2,
                                       1)
               .apply(eigen.values().data())
               .dimension > 0;
}

grown_track grow(air& heard, const box& tile)
{
    constexpr int most_rounds = 8;
    constexpr double carrier_level = 8; // over the mean, which chance and a rounded spectrum miss
    auto grown = start_from(heard, tile);
    if (!grown)
        return { nullptr, tile };
    const double seed_level = grown->level();
    for (int round = 0; round < most_rounds; ++round) {
        const box before{ grown->core, grown->rows };
        bin_march(heard, *grown).run();
        // A pulse's carrier must not bring it ahead of signals that outshine the rest of it, and
        // would capture it while they are not known. Its other tiles will seed it in its turn.
        if (round == 0 && grown->is_brief() && grown->core.size() > 2 * group_bins &&
            seed_level > carrier_level * grown->level())
            return { nullptr, tile };
        const bool same_bins = round > 0 && (grown->core | before.bins).size() * 0.9 <=
                                                (grown->core & before.bins).size() + 1;
        if (same_bins)
            break;
        if (!trace(heard, *grown, tile.rows))
            return { nullptr, tile };
        if (grown->rows == before.rows || (grown->is_brief() && grown->rows.end == heard.block.end))
            break;
    }
    follow_sweep(heard, *grown);
    const box area{ grown->core, grown->rows };
    if (!stands_out(heard, *grown))
        return { nullptr, area };
    learn(heard, *grown, grown->rows, false);
    add_flanks(*grown, heard.plane);
    return { std::move(grown), area };
}

} // namespace gr::subspace::tiles
