// SPDX-License-Identifier: GPL-3.0-or-later
#include "transmission_files.h"

#include <spdlog/fmt/fmt.h>

namespace gr::subspace {

output_json annotation_of(const transmission& heard)
{
    const double centre = std::isnan(heard.frequency_hz) ? heard.offset_hz : heard.frequency_hz;
    const bool located = heard.bearing.path_count > 0;
    const bool trusted = heard.untrusted == distrust::none;
    std::string label = fmt::format("emitter {}", heard.emitter);
    if (located)
        label += fmt::format(" at {:.1f}°{}", heard.bearing.azimuth_deg, trusted ? "" : "?");
    output_json annotation = { { "core:sample_start", heard.sample_start },
                               { "core:sample_count", heard.sample_count },
                               { "core:freq_lower_edge", centre - heard.bandwidth_hz / 2 },
                               { "core:freq_upper_edge", centre + heard.bandwidth_hz / 2 },
                               { "core:label", label },
                               { "subspace:id", heard.id },
                               { "subspace:emitter", heard.emitter },
                               { "subspace:snr_db", heard.snr_db } };
    if (located) {
        annotation["subspace:azimuth_deg"] = heard.bearing.azimuth_deg;
        annotation["subspace:error_deg"] = heard.bearing.error_deg;
        annotation["subspace:trusted"] = trusted;
    }
    return annotation;
}

waveform_files::waveform_files(std::string prefix, bool overwrite)
    : d_prefix(std::move(prefix)), d_overwrite(overwrite)
{
    const fs::path first = fs::absolute(d_prefix + "-0.sigmf-meta");
    require_writable(first, overwrite);
    const std::string stem = fs::path(d_prefix + "-").filename();
    for (const fs::path& path : fs::directory_iterator(first.parent_path())) {
        const std::string name = path.filename();
        const std::size_t digits_end = name.find_first_not_of("0123456789", stem.size());
        if (name.rfind(stem, 0) == 0 && digits_end > stem.size() &&
            name.find(".sigmf-", stem.size()) == digits_end && digits_end != std::string::npos)
            require_writable(path, overwrite);
    }
}

void waveform_files::add(const transmission& heard, const waveform_piece& piece)
{
    const std::string stem = text(d_prefix, "-", heard.id);
    const auto file = d_open.try_emplace(heard.id, stem + ".sigmf-data", d_overwrite).first;
    file->second.write({ reinterpret_cast<const char*>(piece.samples.data()),
                         piece.samples.size() * sizeof(sample) });
    if (!piece.last)
        return;
    d_open.erase(file);

    capture start{ 0, heard.frequency_hz - heard.offset_hz + piece.offset_hz, piece.sample_rate };
    if (!std::isnan(heard.time_s))
        start.time = timestamp().after(heard.time_s);
    transmission within = heard;
    within.sample_start = 0;
    within.sample_count = piece.first + piece.samples.size();
    within.offset_hz -= piece.offset_hz;
    output_json annotation = annotation_of(within);
    annotation["subspace:source_sample_start"] = heard.sample_start;
    annotation["subspace:source_offset_hz"] = piece.offset_hz;
    sigmf_writer metadata(1, std::nullopt, false);
    metadata.set_station(d_station);
    metadata.add_capture(start);
    metadata.add_annotation(std::move(annotation));
    metadata.save(stem + ".sigmf-meta");
}

} // namespace gr::subspace
