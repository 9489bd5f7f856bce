// SPDX-License-Identifier: GPL-3.0-or-later
#include "report_json.h"

#include <gnuradio/subspace/io/report.h>

#include <algorithm>

namespace gr::subspace {

namespace {

//! Fills an object whose keys are known to differ, which saves searching and regrowing it.
class object_builder
{
public:
    object_builder(output_json& object, std::size_t keys)
        : d_members((object = output_json::object()).get_ref<output_json::object_t&>())
    {
        d_members.reserve(keys);
    }

    output_json& add(const char* key, output_json value)
    {
        return d_members.emplace_back(key, std::move(value)).second;
    }

    void add_if_known(const char* key, double value)
    {
        if (!std::isnan(value))
            add(key, value);
    }

    void add_numbers(const char* key, const double* values, int count)
    {
        add(key, output_json::array_t(values, values + count));
    }

    //! Calls `describe(builder, item)` for each of the first `count` items.
    template <class Items, class Describe>
    void add_objects(const char* key, const Items& items, int count, std::size_t keys,
                     Describe describe)
    {
        output_json::array_t list(std::clamp<int>(count, 0, static_cast<int>(items.size())));
        for (std::size_t i = 0; i < list.size(); ++i) {
            object_builder element(list[i], keys);
            describe(element, items[i]);
        }
        add(key, std::move(list));
    }

private:
    output_json::object_t& d_members;
};

void describe_channel(object_builder& out, const channel_status& channel)
{
    out.add("state", name(channel.state));
    out.add("delay_samples", channel.delay_samples);
}

template <class Direction>
void describe_direction(object_builder& out, const Direction& towards)
{
    out.add("azimuth_deg", towards.azimuth_deg);
    out.add("elevation_deg", towards.elevation_deg);
}

void describe_path(object_builder& out, const path& route)
{
    describe_direction(out, route);
    out.add("power_db", route.power_db);
}

void describe_source(object_builder& out, const source& emitter)
{
    if (emitter.path_count > 0)
        describe_direction(out, emitter);
    out.add_if_known("error_deg", emitter.error_deg);
    out.add("power_db", emitter.power_db);
    out.add_if_known("fit", emitter.fit);
    out.add("interferer", emitter.interferer);
    out.add("id", emitter.id);
    out.add("port", emitter.port);
    out.add_objects("paths", emitter.paths, emitter.path_count, 3, describe_path);
    out.add_objects("ambiguities", emitter.ambiguities, emitter.ambiguity_count, 2,
                    describe_direction<direction>);
}

void describe_trust(object_builder& out, distrust reason)
{
    out.add("trusted", reason == distrust::none);
    if (reason != distrust::none) {
        out.add("untrusted_reason", name(reason));
        out.add("untrusted_remedy", remedy(reason));
    }
}

void describe_result(object_builder& out, const transmission& heard)
{
    static const char* const states[] = { "announced", "updated", "closed" };
    out.add("id", heard.id);
    out.add("emitter", heard.emitter);
    out.add("state", states[std::min(static_cast<int>(heard.state), 2)]);
    out.add("sample_start", heard.sample_start);
    out.add("sample_count", heard.sample_count);
    out.add_if_known("time_s", heard.time_s);
    out.add("duration_s", heard.duration_s());
    out.add("offset_hz", heard.offset_hz);
    out.add_if_known("frequency_hz", heard.frequency_hz);
    out.add("bandwidth_hz", heard.bandwidth_hz);
    out.add("snr_db", heard.snr_db);
    const source& bearing = heard.bearing;
    if (bearing.path_count == 0)
        return;
    describe_direction(out, bearing);
    out.add_if_known("error_deg", bearing.error_deg);
    out.add_if_known("fit", bearing.fit);
    describe_trust(out, heard.untrusted);
    out.add_objects("paths", bearing.paths, bearing.path_count, 3, describe_path);
    out.add_objects("ambiguities", bearing.ambiguities, bearing.ambiguity_count, 2,
                    describe_direction<direction>);
}

void describe_result(object_builder& out, const decision& sensed)
{
    const extent& span = sensed.span;
    const int channels = static_cast<int>(sensed.channels.size());
    out.add("sample_start", span.sample_start);
    out.add("sample_count", span.sample_count);
    out.add_if_known("time_s", span.time_s);
    out.add_if_known("frequency_hz", span.frequency_hz);
    out.add_if_known("sample_rate", span.sample_rate);
    out.add("band", span.band);
    out.add("bands", span.bands);
    out.add("count", sensed.count);
    out.add("occupied", sensed.occupied);
    out.add("full", sensed.full);
    out.add("frames", sensed.frames);
    out.add("statistic", sensed.statistic);
    out.add("threshold", sensed.threshold);
    out.add_numbers("eigenvalues", sensed.eigenvalues.data(), channels);
    out.add("spread", sensed.spread);
    out.add("chordal_distance", sensed.chordal_distance);
    out.add_numbers("principal_angles_deg", sensed.principal_angles_deg.data(),
                    std::clamp(sensed.angle_count, 0, channels));
    out.add_objects("channels", sensed.channels, channels, 2, describe_channel);
    describe_trust(out, span.untrusted);
}

void describe_result(object_builder& out, const recovery_result& result)
{
    describe_result(out, result.sensed);
    out.add("skipped", result.skipped);
    out.add("skipped_windows", result.skipped_windows);
    out.add("interference_rank", result.interference_rank);
    out.add_objects("sources", result.sources, result.source_count, 12, describe_source);
}

//! The reason, and what to do about it.
std::pair<const char*, const char*> words_for(distrust reason)
{
    switch (reason) {
    case distrust::retuned_since_calibration:
        return { "retuned since calibration", "calibrate again" };
    case distrust::phases_misfit:
        return { "the channels' phases do not fit the array",
                 "check the geometry and the cables' order, and calibrate" };
    case distrust::uncalibrated:
        return { "nothing shows that the channels' phases are right",
                 "calibrate, or give --calibrated if they are" };
    case distrust::overload:
        return { "the receiver is overloaded", "lower its gain" };
    case distrust::array_full:
        return { "there may be more emitters than the array can count",
                 "tune to one of them, or run a survey" };
    case distrust::no_geometry:
        return { "the array's geometry is unknown", "give --array" };
    default:
        return { "", "" };
    }
}

template <class Result>
output_json result_object(const Result& result)
{
    output_json object;
    object_builder out(object, 24);
    describe_result(out, result);
    return object;
}

} // namespace

output_json json_of(const transmission& result) { return result_object(result); }
output_json json_of(const decision& result) { return result_object(result); }
output_json json_of(const recovery_result& result) { return result_object(result); }
std::string to_json(const decision& result) { return result_object(result).dump(); }
std::string to_json(const recovery_result& result) { return result_object(result).dump(); }
std::string to_json(const transmission& result) { return result_object(result).dump(); }
pmt::pmt_t to_pmt(const transmission& result) { return json_to_pmt(result_object(result)); }
pmt::pmt_t to_pmt(const decision& result) { return json_to_pmt(result_object(result)); }
pmt::pmt_t to_pmt(const recovery_result& result) { return json_to_pmt(result_object(result)); }

const char* name(channel_state state)
{
    switch (state) {
    case channel_state::dead:
        return "dead";
    case channel_state::clipping:
        return "clipping";
    case channel_state::slipped:
        return "slipped";
    case channel_state::deaf:
        return "deaf";
    case channel_state::duplicate:
        return "duplicate";
    case channel_state::not_finite:
        return "not_finite";
    case channel_state::out_of_step:
        return "out_of_step";
    default:
        return "ok";
    }
}

const char* name(distrust reason) { return words_for(reason).first; }
const char* remedy(distrust reason) { return words_for(reason).second; }

} // namespace gr::subspace
