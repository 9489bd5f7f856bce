// SPDX-License-Identifier: GPL-3.0-or-later
#include "occupancy_annotations.h"

#include "common/require.h"
#include "transmission_files.h"

namespace gr::subspace {

namespace {

//! Of a band's centre from the tuned frequency.
double band_offset_hz(const extent& span)
{
    const int steps = span.band - span.bands / 2;
    return steps == 0 ? 0 : steps * span.sample_rate / span.bands;
}

} // namespace

void occupancy_annotations::require_room() const
{
    if (d_metadata.full())
        refuse("the occupancy map has more than ", sigmf_writer::max_entries,
               " annotations, which is the limit; write JSON Lines instead");
}

void occupancy_annotations::add(const transmission& heard)
{
    require_room();
    // The first transmission tells how the stream began, and later ones that it was retuned.
    const double tuned = heard.frequency_hz - heard.offset_hz;
    const capture& last = d_metadata.last_capture();
    const bool first = std::isnan(last.sample_rate);
    if (first || std::abs(tuned - last.frequency_hz) > 1 || heard.sample_rate != last.sample_rate) {
        capture change{ first ? 0 : heard.sample_start, tuned, heard.sample_rate };
        if (!std::isnan(heard.time_s))
            change.time =
                timestamp()
                    .after(heard.time_s)
                    .after(-static_cast<double>(heard.sample_start - change.sample_start) /
                           heard.sample_rate);
        d_metadata.add_capture(change);
    }
    d_metadata.add_annotation(annotation_of(heard));
}

void occupancy_annotations::add(const decision& sensed)
{
    require_room();
    const extent& span = sensed.span;
    if (span.band == span.bands / 2 && span.starts_segment) {
        capture change{ span.sample_start, span.frequency_hz, span.sample_rate };
        if (!std::isnan(span.time_s))
            change.time = timestamp().after(span.time_s);
        d_metadata.add_capture(change);
    }

    if (span.band >= d_runs.size())
        d_runs.resize(span.band + 1);
    std::optional<run>& open = d_runs[span.band];
    if (!sensed.occupied || span.starts_segment || (open && open->count != sensed.count))
        end_run(open);
    if (sensed.occupied && !open)
        open = run{ span, sensed.count };
    if (open)
        open->span.sample_count = span.sample_start + span.sample_count - open->span.sample_start;
}

void occupancy_annotations::end_run(std::optional<run>& open)
{
    if (!open)
        return;
    const auto& [span, count] = *open;
    output_json annotation = {
        { "core:sample_start", span.sample_start },
        { "core:sample_count", span.sample_count },
        { "core:label", count == 0 ? "burst" : text(count, count == 1 ? " emitter" : " emitters") },
        { "subspace:count", count },
        { "subspace:band", span.band }
    };
    const double centre = std::isnan(span.frequency_hz) ? band_offset_hz(span) : span.frequency_hz;
    const double half_width = span.sample_rate / span.bands / 2;
    set_if_known(annotation, "core:freq_lower_edge", centre - half_width);
    set_if_known(annotation, "core:freq_upper_edge", centre + half_width);
    d_metadata.add_annotation(std::move(annotation));
    open.reset();
}

void occupancy_annotations::save(const std::string& path)
{
    for (std::optional<run>& open : d_runs)
        end_run(open);
    d_metadata.save(path);
}

} // namespace gr::subspace
