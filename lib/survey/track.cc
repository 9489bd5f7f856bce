// SPDX-License-Identifier: GPL-3.0-or-later
#include "track.h"

#include "common/dense.h"

namespace gr::subspace::tiles {

track::track(const box& area, const cvector& signature, double power)
    : reach(area.bins), core(area.bins), rows(area.rows), d_first_group(groups_of(reach).begin),
      d_groups(groups_of(reach).size(), { lane_vector(signature.size()) })
{
    for (int g = groups_of(reach).begin; g < groups_of(reach).end; ++g) {
        fill(group(g).signature.data(), signature);
        group(g).power = mask_of(reach, g) * static_cast<float>(power);
        group(g).peak = group(g).power;
    }
    forget_sums();
}

void track::forget_sums()
{
    const cmatrix none = cmatrix::Zero(channels(), channels());
    sums = { none, none, none, 0 };
}

cvector track::signature_at(int bin) const
{
    bin = reach.nearest(bin);
    return vector_at(group(bin / group_bins).signature.data(), channels(), bin % group_bins);
}

double track::power_at(int bin) const
{
    return reach.holds(bin) ? group(bin / group_bins).power[bin % group_bins] : 0;
}

double track::total_power(band bins) const
{
    bins = bins & reach;
    double sum = 1e-6;
    for (int g = groups_of(bins).begin; !bins.empty() && g < groups_of(bins).end; ++g)
        sum += (group(g).power * mask_of(bins, g)).sum();
    return std::max(sum, 1e-6);
}

int track::strongest_bin() const
{
    int best = core.begin;
    for (int bin = core.begin; bin < core.end; ++bin)
        best = power_at(bin) > power_at(best) ? bin : best;
    return best;
}

double track::signature_error() const
{
    const double snapshots =
        snapshots_in(core.size(), std::max(static_cast<double>(rows.size()), 1.0));
    return (channels() - 1) * (1 + 1 / level()) / (level() * snapshots);
}

bool track::is_tone() const
{
    constexpr int widest = 4;
    return fine.segments() > 0 ? core.size() <= widest + 2 && fine.is_line()
                               : faint && core.size() <= widest / 2;
}

void track::set_reach(band bins)
{
    const band old = reach;
    const cvector below = signature_at(old.begin);
    const cvector above = signature_at(old.end - 1);
    std::vector<track_group> groups;
    for (int g = groups_of(bins).begin; g < groups_of(bins).end; ++g) {
        groups.push_back(groups_of(old).holds(g) ? std::move(group(g))
                                                 : track_group{ lane_vector(below.size()) });
        const lanes kept = mask_of(bins & old, g);
        for (lanes track_group::*profile : { &track_group::certainty, &track_group::power,
                                             &track_group::peak, &track_group::energy })
            groups.back().*profile *= kept;
    }
    d_groups = std::move(groups);
    d_first_group = groups_of(bins).begin;
    reach = bins;
    const band whole{ d_first_group * group_bins, groups_of(bins).end * group_bins };
    set_signature(whole & band{ whole.begin, old.begin }, below);
    set_signature(whole & band{ old.end, whole.end }, above);
    core = (core & reach).empty() ? reach : core & reach;
}

void track::set_signature(band bins, const cvector& signature)
{
    for (int g = groups_of(bins).begin; !bins.empty() && g < groups_of(bins).end; ++g) {
        const lanes inside = mask_of(bins, g);
        for (int i = 0; i < signature.size(); ++i) {
            complex_lanes& entry = group(g).signature[i];
            entry = entry * (1 - inside);
            entry += { inside * static_cast<float>(signature[i].real()),
                       inside * static_cast<float>(signature[i].imag()) };
        }
    }
}

std::pair<double, double> track::quantiles(lanes track_group::*profile, double low, double high,
                                           float floor) const
{
    Eigen::ArrayXf values(reach.size());
    for (int bin = reach.begin; bin < reach.end; ++bin)
        values[bin - reach.begin] = (group(bin / group_bins).*profile)[bin % group_bins];
    const auto [first, last] = quantiles_of(std::move(values), low, high, floor);
    return { reach.begin + first, reach.begin + last };
}

void track::find_core()
{
    constexpr double outside = 0.025; // on each side
    const auto [low, high] = quantiles(&track_group::power, outside, 1 - outside);
    const int first = reach.nearest(static_cast<int>(low));
    core = { first, std::clamp(static_cast<int>(std::ceil(high)), first + 1, reach.end) };
    // A pulse or a click that has not been found yet adds a little power to very many bins.
    constexpr double faintest = 0.02;
    const double least = is_brief() ? 0 : faintest * power_at(strongest_bin());
    while (least > 1 && power_at(core.begin) < least)
        ++core.begin;
    while (least > 1 && power_at(core.end - 1) < least)
        --core.end;
}

void track::trim_reach()
{
    constexpr int step = 4;
    constexpr double unseen = 0.03; // power that not even a faint search finds
    band kept = reach;
    while (kept.begin + 2 * step <= core.begin &&
           total_power({ kept.begin, kept.begin + step + 1 }) < unseen * step)
        kept.begin += step;
    while (kept.end - 2 * step >= core.end &&
           total_power({ kept.end - step - 1, kept.end }) < unseen * step)
        kept.end -= step;
    if (!(kept == reach))
        set_reach(kept);
}

void track::take_bins(const track& other)
{
    const int junction = other.core.nearest(core.middle());
    const cdouble overlap = other.signature_at(junction).dot(signature_at(junction));
    cdouble turn = std::polar(1.0, std::arg(overlap));
    const band old = reach;
    const bool sharp = other.signature_error() < 0.01; // or the neighbours know better
    set_reach(reach | other.reach);
    for (int bin = other.reach.begin; bin < other.reach.end; ++bin) {
        track_group& mine = group(bin / group_bins);
        const track_group& theirs = other.group(bin / group_bins);
        const int lane = bin % group_bins;
        mine.energy[lane] += theirs.energy[lane];
        mine.peak[lane] = std::max(mine.peak[lane], theirs.peak[lane]);
        if (theirs.power[lane] <= mine.power[lane])
            continue;
        mine.power[lane] = theirs.power[lane];
        if (old.holds(bin))
            turn = std::polar(1.0, std::arg(other.signature_at(bin).dot(signature_at(bin))));
        for (int i = 0; i < channels() && sharp; ++i)
            mine.signature[i].set(lane, theirs.signature[i].at(lane) * turn);
    }
    find_core();
}

void track::transform(const triangle_field& change)
{
    const int n = channels();
    const std::ptrdiff_t triangle = n * (n + 1) / 2;
    for (int g = groups_of(reach).begin; g < groups_of(reach).end; ++g) {
        cell_loops().transform(n, floats(group(g).signature.data()), 1,
                               floats(&change[g * triangle]));
        const lanes gain = normalise(group(g).signature.data(), n);
        group(g).power *= gain;
        group(g).peak *= gain;
    }
    cmatrix middle = cmatrix::Zero(n, n);
    for (int i = 0, k = 0; i < n; ++i)
        for (int j = 0; j <= i; ++j, ++k)
            middle(i, j) =
                change[core.middle() / group_bins * triangle + k].at(core.middle() % group_bins);
    // Signatures go by M, and what is multiplied with them by M^-H. `visible` stays near I only if
    // M is near a multiple of I, and so the sums start again when it is not.
    middle /= middle.diagonal().real().mean();
    const bool slight = (middle - cmatrix::Identity(n, n)).cwiseAbs2().maxCoeff() < 0.01;
    const auto turn = [](const cmatrix& by, cmatrix& sum) {
        sum = product(product(by, sum), by, operand::adjoint);
    };
    turn(middle, sums.assumed);
    if (slight) {
        for (cmatrix* sum : { &sums.seen, &sums.visible })
            turn(inverse_root(middle), *sum);
    } else {
        sums.seen = sums.assumed;
        sums.visible = cmatrix::Identity(n, n) * sums.assumed.trace();
    }
}

} // namespace gr::subspace::tiles
