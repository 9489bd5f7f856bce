// SPDX-License-Identifier: GPL-3.0-or-later
#include "sighting.h"

#include "description.h"

#include <algorithm>

namespace gr::subspace::tiles {
namespace {

constexpr double one_transmitter = 0.02; // between its signatures: four degrees on a KrakenSDR
constexpr double handover_s = 0.01;

double hertz_between(const sighting& a, const sighting& b)
{
    return std::abs(a.place_hz - b.place_hz);
}

//! Negative where they overlap.
double seconds_between(const sighting& a, const sighting& b)
{
    return std::max(a.start_s, b.start_s) -
           std::min(a.start_s + a.duration_s, b.start_s + b.duration_s);
}

//! Speech changes a width by much. On another channel, more has to agree.
bool of_one_kind(const sighting& a, const sighting& b)
{
    const double widths = (std::max(a.width_hz, b.width_hz) + a.resolution_hz) /
                          (std::min(a.width_hz, b.width_hz) + a.resolution_hz);
    return a.shares_channel(b) ? widths <= 5
                               : widths <= 2 && std::abs(a.power_db - b.power_db) <= 6;
}

//! Whether both may be dwells of a hopper that pauses between its hops.
bool dwell_alike(const sighting& known, const sighting& heard)
{
    constexpr double longest_dwell_s = 0.45;
    const double lengths = heard.duration_s / known.duration_s;
    return known.doubt.ended && known.duration_s < longest_dwell_s && lengths < 4 &&
           (lengths > 0.25 || !heard.doubt.ended);
}

//! Whether they are two signals at one time, and not pieces of one like any of `usual`.
bool clash(const sighting& a, const sighting& b, const std::vector<const sighting*>& usual)
{
    const auto holds_both = [&](const sighting* whole) {
        return whole->shares_channel(a) && whole->shares_channel(b);
    };
    return -seconds_between(a, b) > std::min({ handover_s, a.duration_s / 2, b.duration_s / 2 }) &&
           (std::none_of(usual.begin(), usual.end(), holds_both) ||
            distance_between(a.signature, b.signature, {}, {}) >
                one_transmitter + 3 * (a.doubt.error + b.doubt.error));
}

//! The distance of two signatures over what it may be. `known` is what holds of a's transmitter.
double relative_distance(const sighting& a, const signature_doubt& known, const sighting& b)
{
    constexpr double change_across_band = 0.3; // from the receiver's filters, and echoes
    return distance_between(a.signature, b.signature, a.doubt.hidden, b.doubt.hidden) /
           (one_transmitter + 3 * (known.error + b.doubt.error) +
            change_across_band * hertz_between(a, b) / a.sample_rate +
            std::sqrt(known.least_wander * b.doubt.most_wander));
}

} // namespace

sighting::sighting(const transmission& heard, signature_doubt doubt, double resolution_hz)
    : id(heard.id), sample_rate(heard.sample_rate), resolution_hz(resolution_hz),
      start_s(static_cast<double>(heard.sample_start) / sample_rate),
      duration_s(heard.duration_s()),
      place_hz(std::isnan(heard.frequency_hz) ? heard.offset_hz : heard.frequency_hz),
      width_hz(heard.bandwidth_hz), power_db(heard.snr_db + 10 * std::log10(width_hz)),
      signature(heard.signature), doubt(std::move(doubt))
{
}

bool sighting::shares_channel(const sighting& other) const
{
    return 2 * hertz_between(*this, other) < std::max(width_hz, other.width_hz) + resolution_hz;
}

bool sighting::shares_signature(const sighting& other) const
{
    return relative_distance(*this, doubt, other) < 1;
}

resemblance resemblance_to(const std::vector<sighting>& emitter, const sighting& heard)
{
    std::vector<const sighting*> alike; // the latest first
    resemblance found;
    bool hops = false;
    for (auto known = emitter.rbegin(); known != emitter.rend(); ++known)
        if (of_one_kind(*known, heard)) {
            alike.push_back(&*known);
            found.at_home |= known->shares_channel(heard);
            hops |=
                std::abs(seconds_between(*known, heard)) < handover_s || dwell_alike(*known, heard);
        }
    if (!found.at_home && !hops)
        return found;
    found.clashes = std::any_of(alike.begin(), alike.end(),
                                [&](const sighting* known) { return clash(*known, heard, alike); });

    // The nearest in frequency give the signature. It is known as well as the best of them knows
    // it, or one rough sighting would let in every neighbour.
    std::stable_sort(alike.begin(), alike.end(), [&](const sighting* a, const sighting* b) {
        return hertz_between(*a, heard) < hertz_between(*b, heard);
    });
    alike.resize(std::min(alike.size(), sightings_per_channel));
    signature_doubt together;
    together.error = HUGE_VAL;
    for (const sighting* known : alike) {
        together.error = std::min(together.error, known->doubt.error);
        together.least_wander = std::max(together.least_wander, known->doubt.least_wander);
    }
    for (const sighting* known : alike)
        found.distance = std::min(found.distance, relative_distance(*known, together, heard));
    return found;
}

bool nearly_fits(const std::vector<sighting>& emitter, const sighting& heard)
{
    return std::any_of(emitter.begin(), emitter.end(), [&](const sighting& known) {
        const double lengths = heard.duration_s / known.duration_s;
        const bool piece = seconds_between(known, heard) < 0;
        return known.shares_channel(heard) && lengths < 2 &&
               (lengths > 0.5 || !heard.doubt.ended) &&
               (piece
                    ? heard.power_db < known.power_db - 6 && heard.doubt.ended
                    : of_one_kind(known, heard) && std::abs(known.power_db - heard.power_db) < 3) &&
               relative_distance(known, known.doubt, heard) < 2 * 2;
    });
}

} // namespace gr::subspace::tiles
