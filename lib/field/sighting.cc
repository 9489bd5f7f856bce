// SPDX-License-Identifier: GPL-3.0-or-later
#include "angles.h"
#include "blocks/tag_values.h"

#include <gnuradio/subspace/field/sighting.h>
#include <gnuradio/subspace/io/report.h>

#include <algorithm>

namespace gr::subspace {

namespace {

pmt::pmt_t entry_of(const pmt::pmt_t& dictionary, const char* key)
{
    return pmt::is_dict(dictionary) ? pmt::dict_ref(dictionary, pmt::intern(key), pmt::PMT_NIL)
                                    : pmt::PMT_NIL;
}

std::string words_of(const pmt::pmt_t& dictionary, const char* key)
{
    const pmt::pmt_t value = entry_of(dictionary, key);
    return pmt::is_symbol(value) ? pmt::symbol_to_string(value) : "";
}

double number_of(const pmt::pmt_t& dictionary, const char* key)
{
    return number_named(dictionary, key).value_or(unknown);
}

std::uint64_t count_of(const pmt::pmt_t& dictionary, const char* key)
{
    return static_cast<std::uint64_t>(std::fmin(std::fmax(number_of(dictionary, key), 0), 0x1p62));
}

template <class Visit>
void for_each_in(const pmt::pmt_t& list, Visit visit)
{
    for (std::size_t i = 0; pmt::is_vector(list) && i < pmt::length(list); ++i)
        visit(pmt::vector_ref(list, i));
}

//! One that differs in elevation alone is no other azimuth.
void add_other_azimuth(sighting& seen, double azimuth_deg)
{
    if (std::abs(turn_deg(seen.azimuth_deg, azimuth_deg)) > 1)
        seen.other_azimuths_deg.push_back(azimuth_deg);
}

sighting sighting_of(const source& found, distrust untrusted)
{
    sighting seen;
    seen.azimuth_deg = found.azimuth_deg;
    seen.error_deg = found.error_deg;
    seen.power_db = found.power_db;
    seen.interferer = found.interferer;
    seen.untrusted = name(untrusted);
    seen.remedy = remedy(untrusted);
    for (int k = 0; k < std::min<int>(found.ambiguity_count, max_ambiguities); ++k)
        add_other_azimuth(seen, found.ambiguities[k].azimuth_deg);
    return seen;
}

} // namespace

air_view view_of(const recovery_result& result)
{
    const extent& span = result.sensed.span;
    const double width_hz = span.sample_rate / span.bands;
    const int steps = span.band - span.bands / 2;
    const double offset_hz = steps == 0 ? 0 : steps * width_hz;
    air_view view{ span.sample_start, span.sample_count, span.time_s, span.frequency_hz - offset_hz,
                   span.sample_rate,  result.sensed.full };
    for (int i = 0; i < std::min<int>(result.source_count, result.sources.size()); ++i) {
        sighting& seen =
            view.sightings.emplace_back(sighting_of(result.sources[i], span.untrusted));
        seen.id = std::uint64_t{ span.band } << 32 | result.sources[i].id;
        seen.offset_hz = offset_hz;
        seen.bandwidth_hz = width_hz;
    }
    return view;
}

air_view view_of(const transmission& heard)
{
    constexpr double bearing_s = 2;
    const double earlier_s = std::fmax(heard.duration_s() - bearing_s, 0);
    const auto earlier = static_cast<std::uint64_t>(std::fmax(earlier_s * heard.sample_rate, 0));
    air_view view{ heard.sample_start + earlier, heard.sample_count - earlier,
                   heard.time_s + earlier_s, heard.frequency_hz - heard.offset_hz,
                   heard.sample_rate };
    sighting& seen = view.sightings.emplace_back(sighting_of(heard.bearing, heard.untrusted));
    seen.id = heard.emitter;
    seen.offset_hz = heard.offset_hz;
    seen.bandwidth_hz = heard.bandwidth_hz;
    seen.power_db = heard.snr_db;
    return view;
}

air_view view_of(const pmt::pmt_t& live)
{
    air_view view{
        count_of(live, "sample_start"),  count_of(live, "sample_count"), number_of(live, "time_s"),
        number_of(live, "frequency_hz"), number_of(live, "sample_rate"),
    };
    if (const pmt::pmt_t spectrum = entry_of(live, "spectrum_db"); pmt::is_f32vector(spectrum))
        view.spectrum_db = pmt::f32vector_elements(spectrum);
    for_each_in(entry_of(live, "transmissions"), [&](const pmt::pmt_t& one) {
        sighting seen{ count_of(one, "emitter"),
                       number_of(one, "offset_hz"),
                       number_of(one, "bandwidth_hz"),
                       number_of(one, "azimuth_deg"),
                       number_of(one, "error_deg"),
                       number_of(one, "snr_db"),
                       false,
                       words_of(one, "untrusted_reason"),
                       words_of(one, "untrusted_remedy"),
                       {} };
        view.full |= seen.untrusted == name(distrust::array_full);
        for_each_in(entry_of(one, "ambiguities"), [&](const pmt::pmt_t& other) {
            add_other_azimuth(seen, number_of(other, "azimuth_deg"));
        });
        view.sightings.push_back(std::move(seen));
    });
    return view;
}

} // namespace gr::subspace
