// SPDX-License-Identifier: GPL-3.0-or-later
#include "file_list.h"
#include "iqf.h"
#include "npy.h"
#include "other_formats.h"
#include "sigmf.h"

#include <algorithm>
#include <set>

namespace gr::subspace {

namespace {

recording_layout open_raw(const fs::path& path, const recording_options& options)
{
    if (auto layout = open_if_file_meta(path, options))
        return std::move(*layout);
    auto format = raw_format_named(options.format);
    if (!format)
        format = raw_format_of(path);
    if (!format)
        refuse("is not a known kind of recording; if it holds raw samples, give --format, such as ",
               "cf32, ci16, ci8 or cu8, and --channels if they are interleaved");
    recording_layout layout =
        plain_layout(whole_file(path), *format, std::max(options.channels, 1));
    layout.format = "raw";
    return layout;
}

//! `options.channels` is for this file alone.
recording_layout open_file(const fs::path& path, const recording_options& options)
{
    const folder directory(path.parent_path());
    const file_kind kind = kind_of(path);
    switch (kind) {
    case file_kind::sigmf_meta:
        return open_sigmf(directory, path.filename(), options);
    case file_kind::sigmf_archive:
        return open_sigmf_archive(path, options);
    case file_kind::npy:
        return open_npy(path, options);
    case file_kind::npz:
        return open_npz(path, options);
    case file_kind::mat:
        return open_mat(path, options);
    case file_kind::sound:
        return open_sound_file(path, options);
    default:
        break;
    }
    // A data file, also one under another extension, is described by the metadata beside it.
    const fs::path metadata = path.filename().replace_extension(".sigmf-meta");
    if (directory.find(metadata))
        return open_sigmf(directory, metadata, options);
    if (kind == file_kind::sigmf_data && !raw_format_named(options.format))
        refuse("its metadata file ", metadata.string(), " is missing; without it, give --format ",
               "and --channels");
    return open_raw(path, options);
}

//! Opens each file that no other has brought with it, as a meta file does its data and a collection
//! its members. `files` is left with their names.
std::vector<recording_layout> open_each(std::vector<std::string>& files, recording_options options)
{
    const auto describes_others = [](const std::string& file) {
        return extension_of(file) == ".sigmf-collection";
    };
    std::stable_partition(files.begin(), files.end(), describes_others);
    const auto is_header = [](const std::string& file) { return extension_of(file) == ".hdr"; };
    if (!std::all_of(files.begin(), files.end(), is_header))
        files.erase(std::remove_if(files.begin(), files.end(), is_header), files.end());
    require_range("the number of files", files.size(), 1, 2 * max_channels + 1);
    const auto count = static_cast<int>(files.size());
    options.channels = options.channels % count == 0 ? options.channels / count : 0;

    std::vector<recording_layout> parts;
    std::vector<std::string> opened;
    std::set<fs::path> given, read;
    for (const std::string& file : files) {
        const fs::path real = fs::weakly_canonical(file);
        if (!given.insert(real).second)
            refuse(file, " is given twice");
        if (read.count(real))
            continue;
        parts.push_back(naming_file(file, [&] { return open_file(file, options); }));
        opened.push_back(file);
        for (const std::string& each : parts.back().files)
            read.insert(fs::weakly_canonical(each));
    }
    files = opened;
    return parts;
}

//! Recordings that each hold several channels are one array only if they say so.
void require_one_take(const std::vector<recording_layout>& parts)
{
    int channels = 0;
    bool stamped_alike = true;
    for (const recording_layout& part : parts) {
        channels += part.channels();
        const auto &time = part.captures[0].time, &first = parts[0].captures[0].time;
        stamped_alike &= time && first && time->since(*first) == 0 && time->seconds > 0;
    }
    if (parts.size() > 1 && parts[0].channels() > 1 && !stamped_alike)
        refuse(parts[0].name, " has ", parts[0].channels(), " channels, so ", parts[1].name,
               " looks like another take: give one at a time, or --channels ", channels,
               " if they are one array");
}

recording_layout open_files(std::vector<std::string> files, const recording_options& options)
{
    std::vector<std::string> by_number = files;
    std::stable_sort(by_number.begin(), by_number.end(), comes_before);
    const auto is_iqf = [](const std::string& file) { return kind_of(file) == file_kind::iqf; };
    if (std::all_of(files.begin(), files.end(), is_iqf)) {
        require_one_run(by_number);
        return open_iqf(by_number);
    }
    if (std::any_of(files.begin(), files.end(), is_iqf))
        refuse(".iqf files cannot be mixed with other kinds");

    // A shell lists ch10 before ch2, which nobody means. Any other order is meant.
    const bool reordered = files != by_number && are_alphabetical(files);
    const bool listed = reordered || files == by_number;
    if (reordered)
        files = by_number;
    std::vector<recording_layout> parts = open_each(files, options);
    const bool indexed = listed && order_by_channel_index(parts);
    if (options.channels == 0 && !indexed)
        require_one_take(parts);
    if (options.channels == 0 && listed)
        require_one_whole_take(files);
    recording_layout layout = side_by_side(std::move(parts), options);
    if (reordered && files.size() > 1)
        layout.warnings.emplace_back("the files were given in alphabetical order, and are taken "
                                     "in the order of their numbers");
    return layout;
}

//! Keeps SigMF's calibration captures, or the others.
void choose_captures(recording_layout& layout, bool calibration_signal)
{
    const std::set calibrations(layout.calibration_starts.begin(), layout.calibration_starts.end());
    std::vector<kept_range> kept;
    std::uint64_t total = 0;
    for (auto each = layout.captures.begin(); each != layout.captures.end(); ++each) {
        const std::uint64_t start = each->sample_start;
        const std::uint64_t end =
            std::min(each + 1 == layout.captures.end() ? UINT64_MAX : (each + 1)->sample_start,
                     layout.samples);
        if (start >= end || (calibrations.count(start) > 0) != calibration_signal)
            continue;
        if (kept.empty() || kept.back().end != start)
            kept.push_back({ start, end });
        kept.back().end = end;
        total += end - start;
    }
    if (calibrations.empty() || total == layout.samples)
        return;
    if (kept.empty() && !calibration_signal)
        layout.warnings.push_back(layout.name +
                                  " holds a calibration signal alone, and no emitter");
    if (kept.empty())
        return;
    if (!calibration_signal)
        layout.warnings.push_back(text(layout.name, ": ", layout.samples - total, " samples of a ",
                                       "calibration signal are left out, and not numbered"));
    keep_only(layout, kept, "calibration capture");
}

void check_options(const recording_options& options)
{
    if (!std::isnan(options.sample_rate))
        require_positive("sample_rate", options.sample_rate);
    if (!std::isnan(options.frequency_hz))
        require_positive("frequency", options.frequency_hz);
    require_range("channels", options.channels, 0, max_channels);
    const std::string& format = options.format;
    if (!format.empty() && format != "real" && format != "iq-pairs" && !raw_format_named(format))
        refuse("format is ", quote(format), ", but must be real, iq-pairs, or a datatype such as ",
               "cf32, ci16, ci8, cu8, rf32 or ci16_be");
}

void override_captures(std::vector<capture>& captures, double capture::*field, double value)
{
    if (std::isnan(value))
        return;
    for (capture& each : captures)
        each.*field = unknown;
    captures[0].*field = value;
}

} // namespace

recording::recording(const std::vector<std::string>& paths, double sample_rate, double frequency_hz)
    : recording(paths, recording_options{ sample_rate, frequency_hz })
{
}

recording::recording(const std::vector<std::string>& paths, const recording_options& options)
{
    check_options(options);
    std::vector<std::string> files;
    for (const std::string& path : paths) {
        if (path.empty())
            refuse("path is empty, but must name a recording");
        if (paths.size() > 1 && fs::path(path).filename().string().rfind("._", 0) == 0)
            continue; // macOS's twin of another file
        for (std::string& file : files_meant(path, raw_format_named(options.format).has_value()))
            files.push_back(std::move(file));
    }
    if (files.empty())
        refuse("paths is empty, but must name a recording");

    recording_layout layout = open_files(std::move(files), options);
    require_range("the number of channels", layout.channels(), 1, max_channels);
    if (options.channels != 0 && options.channels != layout.channels())
        refuse("channels is ", options.channels, ", but the recording has ", layout.channels());
    choose_captures(layout, options.calibration_signal);
    const auto& positions = layout.positions_m;
    if (positions.size() > 1 &&
        std::equal(positions.begin() + 1, positions.end(), positions.begin())) {
        layout.warnings.push_back(layout.name + ": all elements are at one point, so its geometry "
                                                "is ignored");
        layout.positions_m.clear();
    }
    if (std::isnan(layout.captures[0].frequency_hz) && layout.captures.size() > 1)
        layout.captures[0].frequency_hz = layout.captures[1].frequency_hz;
    override_captures(layout.captures, &capture::sample_rate, options.sample_rate);
    override_captures(layout.captures, &capture::frequency_hz, options.frequency_hz);
    d_layout = std::make_shared<const recording_layout>(std::move(layout));
}

const std::string& recording::format() const { return d_layout->format; }
std::string recording::datatype() const { return datatype_name(d_layout->groups[0].format); }
int recording::channels() const { return d_layout->channels(); }
std::uint64_t recording::samples() const { return d_layout->samples; }
double recording::sample_rate() const { return captures()[0].sample_rate; }
double recording::frequency_hz() const { return captures()[0].frequency_hz; }
const std::vector<capture>& recording::captures() const { return d_layout->captures; }
const std::vector<stored_tag>& recording::tags() const { return d_layout->tags; }
const std::vector<std::string>& recording::files() const { return d_layout->files; }
const std::vector<checksum>& recording::checksums() const { return d_layout->checksums; }
const std::vector<std::string>& recording::warnings() const { return d_layout->warnings; }

std::optional<antenna_array> recording::array() const
{
    const auto& points = d_layout->positions_m;
    if (points.size() < 2)
        return std::nullopt;
    rmatrix positions(points.size(), 3);
    for (Eigen::Index i = 0; i < positions.rows(); ++i)
        positions.row(i) = points[i];
    return antenna_array(positions, length_unit::metres,
                         frequency_hz() > 0 ? frequency_hz() : unknown);
}

} // namespace gr::subspace
