// SPDX-License-Identifier: GPL-3.0-or-later
#include "kinship.h"

#include "description.h"
#include "waveform_tests.h"

namespace gr::subspace::tiles {
namespace {

bool within(double a, double b, double factor) { return a < factor * b && b < factor * a; }

//! The distance between two signatures of one transmitter that its parts, or its skirts, may have.
double allowed_distance(const air& heard, const track& a, const track& b, double base)
{
    constexpr double change_per_bin = 1e-4;
    const bool fading = std::max(a.fading_until, b.fading_until) > heard.block.begin &&
                        b.core.size() < 4 * a.core.size() + group_bins;
    // Echoes turn a wide signal's signature as much beyond its edge as within it.
    const int gap = std::max(a.core.gap_to(b.core), 0);
    const int edge = b.core.nearest(a.core.middle());
    const int within =
        b.core.nearest(edge + (edge < a.core.middle() ? -1 : 1) * (gap + a.core.size() / 2));
    const double turning = 1 - std::norm(b.signature_at(edge).dot(b.signature_at(within)));
    return base + change_per_bin * gap + (a.core.meets(b.core) ? 0 : 2 * turning) +
           3 * (a.signature_error() + b.signature_error()) + (fading ? 0.6 : 0);
}

bool continues(air& heard, const track& young, const track& host)
{
    const int narrower = std::min(young.core.size(), host.core.size());
    const int wider = std::max(young.core.size(), host.core.size());
    const int gap = young.core.gap_to(host.core);
    if (young.is_brief() && host.is_brief() && young.rows.meets(host.rows))
        return true;
    if (2 * (young.core & host.core).size() > narrower) {
        if (host.is_tone() && young.total_power() > 10 * host.total_power())
            return false; // a spur may have any signature
        // Frequency modulation changes the width and keeps the power. A pulse does neither.
        const bool brief = young.is_brief() || host.is_brief() ||
                           std::min(young.rows.size(), host.rows.size()) < heard.plane.pause() / 2;
        const track& narrow = young.core.size() == narrower ? young : host;
        const track& wide = &narrow == &young ? host : young;
        const bool blends_in = narrow.level() < 2 * wide.power_at(wide.strongest_bin()) &&
                               narrow.level() > wide.level() / 4;
        return wider <= (brief ? 2 : 4) * narrower + 2 ||
               (!brief && (blends_in || within(young.total_power(), host.total_power(), 4)));
    }
    const period both = young.rows & host.rows;
    const bool concurrent = 2 * both.size() > std::min(young.rows.size(), host.rows.size());
    if (!concurrent)
        return gap <= 2 && sweeps_on(heard, young, host);
    // Wide pieces that touch have no guard band between them. A sweep's last piece may be narrow.
    const bool reached_later = std::abs(young.rows.begin - host.rows.begin) <= heard.plane.pause();
    if ((reached_later ? wider : narrower) > group_bins &&
        gap <= std::min(wider / 20 + 4, narrower / 4) && within(young.level(), host.level(), 10))
        return true;
    const bool start_together = std::abs(young.rows.begin - host.rows.begin) <= 4;
    if (gap <= 4 * group_bins && start_together && beat_steadily(heard, young, host))
        return true;
    if (gap > wider + 3 * group_bins ||
        !within(young.total_power(), host.total_power(), 10 * wider))
        return false;
    return (start_together && host.rows.begin > grid::first_whole_row + 4 && gap <= wider) ||
           envelopes_agree(heard, young, host);
}

//! The mean power along a signature in some bins, or 0 if they lie outside the band.
double power_along(air& heard, const track& self, const track& host, band bins, period rows)
{
    const box area{ bins & heard.plane.all_bins(), rows };
    if (area.bins.empty() || rows.empty())
        return 0;
    lane_vector signature(heard.plane.channels);
    fill(signature.data(), self.signature_at(bins.middle()));
    const viewpoint view{ &self, &host, signature.data(), lanes::Constant(1e30F), 0 };
    double sum = 0;
    for (int g = groups_of(area.bins).begin; g < groups_of(area.bins).end; ++g)
        sum +=
            (measure(heard, g, area, signature, view, false).excess * mask_of(area.bins, g)).sum();
    return sum / (area.bins.size() * static_cast<double>(rows.size()));
}

// Keying a signal of power P and width B leaves skirts of up to about P (3 + B) / (10 d^2), d bins
// away. What lies under that is a skirt, unless it stands out from the bins towards the host and
// has no match on the host's other side.
bool is_skirt(air& heard, const track& young, const track& host)
{
    constexpr double margin = 4;
    constexpr double standing_out = 4;
    const double centre = (host.core.begin + host.core.end) / 2.0;
    const double furthest = std::max(
        { young.core.end - 1 - centre, centre - young.core.begin - 1, host.core.size() / 2.0 });
    const bool above = young.core.middle() > centre;
    const int edge_width = std::max(1, young.core.size() / 4);
    const band edge = above ? band{ young.core.end - edge_width, young.core.end }
                            : band{ young.core.begin, young.core.begin + edge_width };
    const double bound =
        margin * host.total_power() * (3 + host.core.size()) / (10 * furthest * furthest);
    if (young.total_power() * 3 > host.total_power() ||
        young.level() * 3 > host.power_at(host.strongest_bin()) ||
        young.total_power(edge) / edge_width > bound)
        return false;
    if (young.is_brief() && young.core.size() > 2 * host.core.size()) {
        // A click fades away from its host, and a pulse does not.
        const band near = host.core.widened(edge_width) & young.core;
        if (young.total_power(near) / std::max(near.size() - host.core.size(), 1) <
            3 * young.total_power(edge) / edge_width)
            return false;
    }
    if (young.faint || young.core.meets(host.core))
        return true;

    const period rows = young.rows & heard.window;
    const int width = std::max(young.core.size(), 4);
    const band between = above ? band{ host.core.end, young.core.begin - 1 }
                               : band{ young.core.end + 1, host.core.begin };
    const auto twice = static_cast<int>(2 * centre);
    return power_along(heard, young, host, young.core.widened(2 * width + 1) & between, rows) *
                   standing_out >
               young.level() ||
           power_along(heard, young, host, { twice - young.core.end, twice - young.core.begin },
                       rows) *
                   standing_out >
               young.level();
}

//! Whether two pieces of one level touch under a far stronger signal, where signatures are rough.
bool meet_in_shadow(const air& heard, const track& a, const track& b)
{
    constexpr int touching = 4;
    constexpr double far_stronger = 100;
    if (std::abs(a.core.gap_to(b.core)) > touching ||
        std::min(a.core.size(), b.core.size()) < 2 * touching ||
        std::max(a.core.size(), b.core.size()) < group_bins ||
        std::abs(a.rows.begin - b.rows.begin) > touching || !within(a.level(), b.level(), 4))
        return false;
    const int junction = a.core.nearest(b.core.middle());
    const std::vector<track*> others =
        heard.meeting({ { junction, junction + 1 }, a.rows & b.rows });
    return std::any_of(others.begin(), others.end(), [&](const track* other) {
        return other->core.holds(junction) && other->level() > far_stronger * a.level();
    });
}

kin relation_by_signature(air& heard, const track& young, const track& host)
{
    constexpr double same_signature = 0.02; // four degrees on a KrakenSDR
    constexpr double skirt_signature = 0.15;
    const row pause = heard.plane.pause();
    const bool in_sequence = young.rows.gap_to(host.rows) <= pause;
    if (!in_sequence)
        return kin::none;
    // Cheap, and enough for most pairs. Another signal may hide a part of each, though.
    const double plain =
        1 - std::norm(
                young.signature_at(host.core.middle()).dot(host.signature_at(young.core.middle())));
    const double widest = allowed_distance(heard, young, host, skirt_signature);
    // A host that has been overlapped all its life shows its whole signature once it is alone.
    if (!host.heard_alone && !host.fresh && young.fresh && young.core.meets(host.core) &&
        !host.reported && !young.is_brief()) {
        const common_signature known(host);
        if (known.hidden.cols() > 0 &&
            distance_between(young.signature_at(host.core.middle()), known.vector, known.hidden,
                             {}) < allowed_distance(heard, young, host, same_signature) &&
            replaces(heard, young, host) && continues(heard, young, host))
            return kin::same;
    }
    if (plain > widest && heard.meeting({ young.core, young.rows }, &young).empty())
        return kin::none;
    const double distance = std::min(plain, signature_distance(heard, young, host));
    if (distance < 0.5 && !host.reported && host.kind == young.kind &&
        meet_in_shadow(heard, young, host))
        return kin::same;
    if (distance > widest)
        return kin::none;

    // Only the analysis can make a signature jump just where a block begins.
    const bool at_seam = young.rows.begin % heard.plane.block_rows <= 4;
    const bool same = distance <= allowed_distance(heard, young, host, same_signature) ||
                      ((at_seam || !host.heard_alone) && young.core.meets(host.core) &&
                       replaces(heard, young, host));
    const period around = heard.nulled_rows(host).widened(host.is_brief() ? 0 : pause);
    const bool during = young.faint || ((young.rows & around) == young.rows &&
                                        (young.is_brief() || !host.is_brief()));
    const bool inside =
        !young.is_brief() && 2 * (young.core & host.core).size() > young.core.size();
    if (during && (same || !inside) && !(same && host.is_brief() && young.is_brief()) &&
        is_skirt(heard, young, host))
        return kin::skirt;
    const bool under_fading = host.fading_until > heard.block.begin &&
                              young.core.meets(host.core) &&
                              young.core.size() < 2 * host.reach.size() &&
                              (young.rows & heard.nulled_rows(host)) == young.rows;
    if (same && under_fading && !host.reported && young.fresh)
        return kin::echo;
    // A filter rings on after a strong burst, and an amplifier ramps up before it.
    constexpr double tail_ratio = 50;
    const bool passing_pulse = young.is_brief() && young.core.size() > 2 * host.reach.size() &&
                               host.rows.widened(-4).holds(young.rows.middle());
    if (young.core.meets(host.core.widened(1)) && !passing_pulse &&
        young.total_power() * tail_ratio < host.total_power() && !young.is_tone() &&
        !host.is_brief())
        return kin::skirt;
    if (host.total_power() * tail_ratio < young.total_power() && !host.is_brief())
        return kin::none;
    return same && !host.reported && host.kind == young.kind && continues(heard, young, host)
               ? kin::same
               : kin::none;
}

bool is_image(air& heard, const track& young, const track& host)
{
    constexpr double least_rejection = 16; // of the worst receivers
    const band mirrored{ heard.plane.bins + 1 - host.core.end,
                         heard.plane.bins + 1 - host.core.begin };
    return 2 * young.total_power(mirrored.widened(2)) > young.total_power() &&
           host.rows.meets(young.rows) && host.level() > least_rejection * young.level() &&
           (young.faint || mirrors(heard, young, host));
}

} // namespace

relative find_relative(air& heard, const track& young)
{
    // Of the hosts that it may have, the strongest.
    std::vector<track*> hosts;
    for (const auto& known : heard.tracks)
        if (known.get() != &young && !known->gone && known->kind != role::skirt &&
            known->rows.gap_to(young.rows) <= heard.plane.pause() &&
            (known->core.gap_to(young.core) <=
                 known->core.size() + young.core.size() + 4 * group_bins ||
             known->level() > 3 * young.level()))
            hosts.push_back(known.get());
    std::vector<std::pair<double, track*>> ranked;
    for (track* host : hosts)
        ranked.emplace_back(host->total_power() / (1 + std::max(host->core.gap_to(young.core), 0)),
                            host);
    std::stable_sort(ranked.begin(), ranked.end(),
                     [](const auto& a, const auto& b) { return a.first > b.first; });

    constexpr std::size_t most_hosts = 12;
    for (std::size_t k = 0; k < std::min(ranked.size(), most_hosts); ++k)
        if (const kin relation = relation_by_signature(heard, young, *ranked[k].second);
            relation != kin::none)
            return { relation, ranked[k].second };
    for (const auto& [rank, host] : ranked) {
        if (is_image(heard, young, *host))
            return { kin::image, host };
        // Outside its core, a host's beam may hold nothing but what leaks in from the young one.
        const bool in_core = 2 * (young.core & host->core).size() >= young.core.size();
        const double ratio = host->total_power(young.core) / young.total_power(young.core);
        // Align fills in zeros where a slipped channel has no samples yet, which changes the
        // signatures.
        const bool before_alignment = young.core.meets(host->core) && young.state.over &&
                                      young.rows.begin == grid::first_whole_row &&
                                      young.is_brief() && host->rows.begin < young.rows.end + 2 &&
                                      !host->is_brief();
        if (before_alignment)
            return { kin::skirt, host };
        if (2 * (young.core & host->reach).size() > young.core.size() && !host->reported &&
            !young.keyed && ratio > (in_core ? 0.1 : 3) && shares_waveform(heard, young, *host))
            return { kin::echo, host };
    }
    return {};
}

void join(air& heard, track& whole, track& part)
{
    whole.take_bins(part);
    if (!whole.heard_alone && !whole.fresh && part.fresh && whole.core.size() <= group_bins &&
        heard.meeting({ part.core, part.rows }, &part).size() <= 2 &&
        replaces(heard, part, whole)) {
        whole.set_signature(whole.reach, part.signature_at(whole.strongest_bin()));
        whole.forget_sums();
    }
    if (part.rows.end > whole.rows.end || (whole.state.over && !part.state.over)) {
        const row from = std::max({ part.rows.begin, whole.rows.end - 1, heard.window.begin });
        whole.resumed = { true, false, 0, from, from + 1, 0 };
        whole.state = part.state;
    }
    whole.rows = { whole.announced ? whole.rows.begin : std::min(whole.rows.begin, part.rows.begin),
                   std::max(whole.rows.end, part.rows.end) };
    whole.measured_until = std::max(whole.measured_until, part.measured_until);
    whole.measured_rows = std::max(whole.measured_rows, part.measured_rows);
    part.gone = true;
    heard.index(whole);
}

} // namespace gr::subspace::tiles
