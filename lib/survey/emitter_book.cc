// SPDX-License-Identifier: GPL-3.0-or-later
#include "emitter_book.h"

#include <algorithm>

namespace gr::subspace::tiles {
namespace {

constexpr std::size_t most_sightings = 64;

//! A trusted one is clearer than any that is not, and then the one with more energy.
std::pair<bool, double> clarity(const transmission& heard)
{
    return { heard.untrusted == distrust::none,
             heard.snr_db + 10 * std::log10(heard.bandwidth_hz * heard.duration_s()) };
}

void add_to(emitter_summary& all, const emitter_summary& more)
{
    if (more.transmissions == 0)
        return;
    if (all.transmissions == 0) {
        all = more;
        return;
    }
    if (clarity(more.clearest) > clarity(all.clearest))
        all.clearest = more.clearest;
    all.transmissions += more.transmissions;
    all.first_sample = std::min(all.first_sample, more.first_sample);
    all.end_sample = std::max(all.end_sample, more.end_sample);
    all.samples_on += more.samples_on;
    all.lowest_hz = std::min(all.lowest_hz, more.lowest_hz);
    all.highest_hz = std::max(all.highest_hz, more.highest_hz);
}

emitter_summary summary_of(const transmission& heard, double place_hz, const transmission& shown)
{
    emitter_summary one(0);
    one.clearest = shown;
    one.transmissions = 1;
    one.first_sample = heard.sample_start;
    one.end_sample = heard.sample_start + heard.sample_count;
    one.samples_on = heard.sample_count;
    one.lowest_hz = one.highest_hz = place_hz;
    return one;
}

//! Whether most of one emitter's sightings would fit the other.
bool is_part_of(const std::vector<sighting>& part, const std::vector<sighting>& whole)
{
    const auto fits = [&](const sighting& each) { return resemblance_to(whole, each).fits(); };
    return 2 * std::count_if(part.begin(), part.end(), fits) > std::ptrdiff_t(part.size());
}

} // namespace

void emitter_book::entry::remember(sighting heard)
{
    const auto on_channel = [&](const sighting& old) {
        return 3 * std::abs(old.place_hz - heard.place_hz) <
               std::min(old.width_hz, heard.width_hz) + heard.resolution_hz;
    };
    if (std::count_if(sightings.begin(), sightings.end(), on_channel) >=
        std::ptrdiff_t(sightings_per_channel))
        sightings.erase(std::find_if(sightings.begin(), sightings.end(), on_channel));
    else if (sightings.size() == most_sightings)
        sightings.erase(sightings.begin());
    const auto later = [&](const sighting& old) { return old.start_s > heard.start_s; };
    const auto at = std::find_if(sightings.begin(), sightings.end(), later);
    sightings.insert(at, std::move(heard));
}

// Takes back what an announcement said. Returns its entry if the transmission belongs there even
// though it may not fit: as the first, or on a channel of the emitter's, unless the announcement
// was too rough to tell two signatures apart. A signature that has changed since may have moved.
emitter_book::place emitter_book::withdraw(const sighting& heard)
{
    const auto open = d_open.extract(heard.id);
    if (!open)
        return d_entries.end();
    std::vector<sighting>& others = open.mapped()->sightings;
    const auto announced = std::find_if(others.begin(), others.end(),
                                        [&](const sighting& each) { return each.id == heard.id; });
    bool moved = false;
    if (announced != others.end()) {
        moved = !announced->shares_signature(heard);
        others.erase(announced);
    }
    const auto holds = [&](const sighting& each) {
        return each.shares_channel(heard) && (moved || each.shares_signature(heard));
    };
    return others.empty() || std::any_of(others.begin(), others.end(), holds) ? open.mapped()
                                                                              : d_entries.end();
}

// The entry that fits best. A closed transmission may also show that two are one, or one is two.
emitter_book::place emitter_book::choose(const sighting& heard, bool closed)
{
    std::vector<std::pair<double, place>> fitting;
    for (auto known = d_entries.begin(); known != d_entries.end(); ++known) {
        std::vector<sighting>& past = known->sightings;
        const resemblance likeness = resemblance_to(past, heard);
        if (likeness.fits())
            fitting.emplace_back(likeness.cost(), known);
        if (!closed || likeness.distance >= 1 || !likeness.clashes)
            continue;
        // Its channel is another transmitter's from now on.
        ++known->clashes;
        const auto here = [&](const sighting& each) { return each.shares_channel(heard); };
        if (!std::all_of(past.begin(), past.end(), here))
            past.erase(std::remove_if(past.begin(), past.end(), here), past.end());
    }
    std::stable_sort(fitting.begin(), fitting.end(),
                     [](const auto& a, const auto& b) { return a.first < b.first; });
    if (fitting.empty())
        return d_entries.end();
    return closed && fitting.size() > 1 ? merge(fitting[0].second, fitting[1].second)
                                        : fitting[0].second;
}

// Joins the lesser to the greater if they are one. Returns the entry that holds `a`.
emitter_book::place emitter_book::merge(place a, place b)
{
    const auto [lesser, greater] = std::minmax(a, b, [](place x, place y) {
        return std::pair(x->summary.transmissions, y->id) <
               std::pair(y->summary.transmissions, x->id);
    });
    constexpr std::uint64_t one_odd_in = 200; // transmissions, which may seem to clash
    const std::uint64_t clashes = a->clashes + b->clashes;
    if (clashes * one_odd_in > greater->summary.transmissions ||
        !is_part_of(lesser->sightings, greater->sightings))
        return a;
    greater->clashes = clashes;
    add_to(greater->summary, lesser->summary);
    for (sighting& each : lesser->sightings)
        greater->remember(std::move(each));
    for (auto& [id, home] : d_open)
        home = home == lesser ? greater : home;
    d_entries.erase(lesser);
    return greater;
}

// A busy emitter's odd transmission is likelier than a new transmitter that is so much like it,
// unless the same comes again soon.
emitter_book::place emitter_book::adopt(const sighting& heard)
{
    constexpr std::uint64_t busy = 20; // transmissions
    const auto known = std::find_if(d_entries.begin(), d_entries.end(), [&](const entry& each) {
        return each.summary.transmissions >= busy &&
               (nearly_fits(each.sightings, heard) ||
                (each.odd && nearly_fits({ *each.odd }, heard)));
    });
    if (known == d_entries.end())
        return known;
    if (known->odd && known->summary.transmissions < known->odd_at + busy &&
        heard.start_s > known->odd->start_s + known->odd->duration_s &&
        known->odd->shares_signature(heard))
        return d_entries.end();
    known->odd = heard;
    known->odd_at = known->summary.transmissions;
    return known;
}

void emitter_book::remove(place gone)
{
    for (auto open = d_open.begin(); open != d_open.end();)
        open = open->second == gone ? d_open.erase(open) : std::next(open);
    d_entries.erase(gone);
}

emitter_book::place emitter_book::found_entry(int channels)
{
    if (d_entries.size() == most_emitters)
        remove(std::prev(d_entries.end()));
    return d_entries.insert(d_entries.begin(), { d_next_id++, emitter_summary(channels), {} });
}

void emitter_book::enter(transmission& heard, const signature_doubt& doubt, double resolution_hz)
{
    const bool closed = heard.state == transmission_state::closed;
    sighting seen(heard, doubt, resolution_hz);
    const place before = withdraw(seen);
    const bool was_alone = before != d_entries.end() && before->sightings.empty() &&
                           before->summary.transmissions == 0;
    place home = choose(seen, closed);
    const bool fits = home != d_entries.end();
    if (!fits && (before == d_entries.end() || was_alone))
        home = adopt(seen);
    const bool adopted = !fits && home != d_entries.end();
    if (home == d_entries.end())
        home = before;
    else if (was_alone)
        remove(before);
    if (home == d_entries.end())
        home = found_entry(static_cast<int>(heard.signature.size()));

    d_entries.splice(d_entries.begin(), d_entries, home);
    heard.emitter = home->id;
    if (closed) // an odd one must not stand for its emitter in the table
        add_to(home->summary,
               summary_of(heard, seen.place_hz, adopted ? home->summary.clearest : heard));
    else
        d_open[heard.id] = home;
    if (!adopted)
        home->remember(std::move(seen));
}

void emitter_book::extend(std::uint64_t id, std::uint64_t sample_count, bool ended)
{
    if (const auto open = d_open.find(id); open != d_open.end())
        for (sighting& each : open->second->sightings)
            if (each.id == id) {
                each.duration_s = static_cast<double>(sample_count) / each.sample_rate;
                each.doubt.ended = ended;
            }
}

std::vector<emitter_summary> emitter_book::summaries() const
{
    std::vector<emitter_summary> all;
    for (const entry& known : d_entries)
        if (known.summary.transmissions > 0)
            all.emplace_back(known.summary).clearest.emitter = known.id;
    std::sort(all.begin(), all.end(),
              [](const auto& a, const auto& b) { return a.clearest.emitter < b.clearest.emitter; });
    return all;
}

} // namespace gr::subspace::tiles
