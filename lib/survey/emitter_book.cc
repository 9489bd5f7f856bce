// SPDX-License-Identifier: GPL-3.0-or-later
#include "emitter_book.h"

#include "description.h"

#include <algorithm>

namespace gr::subspace::tiles {
namespace {

constexpr std::size_t most_sightings = 32;

double place_of(const transmission& heard)
{
    return std::isnan(heard.frequency_hz) ? heard.offset_hz : heard.frequency_hz;
}

double power_db(const transmission& heard)
{
    return heard.snr_db + 10 * std::log10(heard.bandwidth_hz);
}

} // namespace

// The distance of the signatures over what it may be, so 1 at the limit; or infinity if the signals
// are of different kinds.
double emitter_book::mismatch(const entry& known, const transmission& heard,
                              const signature_doubt& doubt, double resolution_hz)
{
    constexpr double same_signature = 0.02;
    constexpr double change_across_band = 0.3; // from the receiver's filters, and echoes
    constexpr double longest_dwell_s = 0.45;   // of a hopper that pauses between its hops
    constexpr double handover_s = 0.01;
    const auto& [near, near_doubt] =
        *std::min_element(known.sightings.rbegin(), known.sightings.rend(),
                          [&](const sighting& a, const sighting& b) {
                              return std::abs(place_of(a.heard) - place_of(heard)) <
                                     std::abs(place_of(b.heard) - place_of(heard));
                          });
    const transmission& latest = known.sightings.back().heard;
    const auto seconds_since = [&](const transmission& earlier) {
        return (static_cast<double>(heard.sample_start) -
                static_cast<double>(earlier.sample_start)) /
                   heard.sample_rate -
               earlier.duration_s();
    };
    const double overlap = std::min(-seconds_since(latest), heard.duration_s()) -
                           std::max(0.0, -seconds_since(latest) - latest.duration_s());
    if (overlap > std::min(handover_s, heard.duration_s() / 2))
        return HUGE_VAL;

    const double apart = std::abs(place_of(near) - place_of(heard));
    const double wider = std::max(near.bandwidth_hz, heard.bandwidth_hz);
    const double widths =
        (wider + resolution_hz) / (std::min(near.bandwidth_hz, heard.bandwidth_hz) + resolution_hz);
    const bool same_channel = apart < wider / 3 + resolution_hz / 2;
    if (same_channel ? widths > 5 : widths > 2)
        return HUGE_VAL;
    if (!same_channel) {
        const bool brief =
            latest.duration_s() < longest_dwell_s && known.sightings.back().doubt.ended;
        const double lengths = heard.duration_s() / latest.duration_s();
        const bool hops = std::abs(seconds_since(latest)) < handover_s ||
                          (brief && lengths < 4 && (lengths > 0.25 || !doubt.ended));
        if (!hops || std::abs(power_db(near) - power_db(heard)) > 6)
            return HUGE_VAL;
    }
    const double allowed = same_signature + 3 * (doubt.error + near_doubt.error) +
                           change_across_band * apart / heard.sample_rate +
                           (doubt.fading && near_doubt.fading ? 0.5 : 0);
    const double ratio =
        distance_between(heard.signature, near.signature, doubt.hidden, near_doubt.hidden) /
        allowed;
    // A transmitter that stays on its frequency is the likelier.
    return ratio < 1 ? ratio / 2 + (same_channel ? 0 : 0.5) : HUGE_VAL;
}

void emitter_book::assign(transmission& heard, const signature_doubt& doubt, double resolution_hz)
{
    auto best = d_entries.end();
    double least = 1;
    for (auto known = d_entries.begin(); known != d_entries.end(); ++known)
        if (const double value = mismatch(*known, heard, doubt, resolution_hz); value < least)
            least = value, best = known;
    if (best == d_entries.end()) {
        if (d_entries.size() == most_emitters) {
            d_by_id.erase(d_entries.back().id);
            d_entries.pop_back();
        }
        best = d_entries.insert(
            d_entries.begin(),
            { d_next_id++, emitter_summary(static_cast<int>(heard.signature.size())), {} });
        d_by_id[best->id] = best;
    }
    d_entries.splice(d_entries.begin(), d_entries, best);
    heard.emitter = best->id;
}

void emitter_book::extend(std::uint64_t emitter, std::uint64_t id, std::uint64_t sample_count,
                          bool ended)
{
    if (d_by_id.count(emitter) == 0)
        return;
    for (sighting& each : d_by_id[emitter]->sightings)
        if (each.heard.id == id) {
            each.heard.sample_count = sample_count;
            each.doubt.ended = ended;
        }
}

void emitter_book::update(const transmission& heard, const signature_doubt& doubt)
{
    if (d_by_id.count(heard.emitter) == 0)
        return;
    const auto known = d_by_id[heard.emitter];
    d_entries.splice(d_entries.begin(), d_entries, known);
    auto& sightings = known->sightings;
    const auto replaced = [&](const sighting& old) {
        return old.heard.id == heard.id ||
               (std::abs(place_of(old.heard) - place_of(heard)) < heard.bandwidth_hz / 3 &&
                old.heard.sample_start < heard.sample_start);
    };
    sightings.erase(std::remove_if(sightings.begin(), sightings.end(), replaced), sightings.end());
    if (sightings.size() == most_sightings)
        sightings.erase(sightings.begin());
    const auto later = [&](const sighting& old) {
        return old.heard.sample_start > heard.sample_start;
    };
    sightings.insert(std::find_if(sightings.begin(), sightings.end(), later), { heard, doubt });
    if (heard.state != transmission_state::closed)
        return;

    emitter_summary& all = known->summary;
    const auto energy_db = [](const transmission& t) {
        return power_db(t) + 10 * std::log10(t.duration_s());
    };
    const bool first = all.transmissions++ == 0;
    const auto merit = [&](const transmission& t) {
        return std::pair(t.untrusted == distrust::none, energy_db(t));
    };
    if (first || merit(heard) > merit(all.clearest))
        all.clearest = heard;
    all.first_sample = first ? heard.sample_start : std::min(all.first_sample, heard.sample_start);
    all.end_sample = std::max(all.end_sample, heard.sample_start + heard.sample_count);
    all.samples_on += heard.sample_count;
    all.lowest_hz = first ? place_of(heard) : std::min(all.lowest_hz, place_of(heard));
    all.highest_hz = first ? place_of(heard) : std::max(all.highest_hz, place_of(heard));
}

std::vector<emitter_summary> emitter_book::summaries() const
{
    std::vector<emitter_summary> all;
    for (const entry& known : d_entries)
        if (known.summary.transmissions > 0)
            all.push_back(known.summary);
    std::sort(all.begin(), all.end(),
              [](const auto& a, const auto& b) { return a.clearest.emitter < b.clearest.emitter; });
    return all;
}

} // namespace gr::subspace::tiles
