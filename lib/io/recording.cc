// SPDX-License-Identifier: GPL-3.0-or-later
#include "iqf.h"
#include "npy.h"
#include "sigmf.h"

#include <boost/algorithm/string/case_conv.hpp>

#include <algorithm>
#include <cstring>

namespace gr::subspace {

namespace {

std::string extension_of(const fs::path& path)
{
    return boost::to_lower_copy(path.extension().string());
}

std::optional<sample_format> raw_format(const std::string& extension)
{
    static const std::map<std::string, std::string> datatypes = {
        { ".cf32", "cf32_le" }, { ".fc32", "cf32_le" }, { ".cfile", "cf32_le" },
        { ".ci16", "ci16_le" }, { ".cs16", "ci16_le" }, { ".sc16", "ci16_le" },
        { ".ci8", "ci8" },      { ".cs8", "ci8" },      { ".cu8", "cu8" }
    };
    const auto found = datatypes.find(extension);
    return found == datatypes.end() ? std::nullopt : std::optional(parse_datatype(found->second));
}

bool is_iqf(const std::string& path) { return extension_of(path) == ".iqf"; }

//! Puts 2 before 10.
void sort_by_number(std::vector<std::string>& paths)
{
    std::sort(paths.begin(), paths.end(), [](const std::string& a, const std::string& b) {
        return ::strverscmp(a.c_str(), b.c_str()) < 0;
    });
}

//! The files that a folder, a SigMF stem or the prefix of `.iqf` files stands for.
std::vector<std::string> files_meant(const std::string& path)
{
    if (fs::exists(path) && !fs::is_directory(path))
        return { path };
    for (const char* extension : { ".sigmf-collection", ".sigmf-meta", ".sigmf", ".sigmf-data" })
        if (fs::exists(path + extension))
            return { path + extension };

    const bool is_folder = fs::is_directory(path);
    const fs::path directory = is_folder ? fs::path(path) : fs::absolute(path).parent_path();
    const std::string prefix = fs::path(path).filename().string() + "_";
    std::vector<std::string> files;
    std::error_code no_such_folder;
    for (const auto& entry : fs::directory_iterator(directory, no_such_folder)) {
        const std::string stem = entry.path().stem();
        const bool numbered = stem.rfind(prefix, 0) == 0 &&
                              stem.find_first_not_of("0123456789", prefix.size()) == stem.npos;
        if ((is_folder || numbered) && (is_iqf(entry.path()) || raw_format(extension_of(entry))))
            files.push_back(entry.path());
    }
    if (files.empty() && is_folder)
        refuse(path, ": is a folder with no .iqf or raw files; name a recording in it");
    if (files.empty())
        throw std::system_error(ENOENT, std::generic_category(), path);
    sort_by_number(files);
    return files;
}

recording_layout open_file(const fs::path& path)
{
    const std::string extension = extension_of(path);
    const folder directory(path.parent_path());
    if (extension == ".sigmf-meta" || extension == ".sigmf-collection")
        return open_sigmf(directory, path.filename());
    if (extension == ".sigmf")
        return open_sigmf_archive(path);
    if (extension == ".npy")
        return open_npy(path);
    // A data file, also one under another extension, is described by the metadata beside it.
    const fs::path metadata = path.filename().replace_extension(".sigmf-meta");
    if (directory.find(metadata))
        return open_sigmf(directory, metadata);
    if (extension == ".sigmf-data")
        refuse("its metadata file ", metadata.string(), " is missing");
    if (const auto format = raw_format(extension)) {
        recording_layout layout = plain_layout(whole_file(path), *format, 1);
        layout.format = "raw";
        return layout;
    }
    refuse("is not a known kind of recording: SigMF (.sigmf-meta, .sigmf-data, .sigmf-collection ",
           "or an uncompressed .sigmf), .npy, .iqf, or raw .cf32, .ci16, .ci8 or .cu8");
}

recording_layout open_files(std::vector<std::string> files)
{
    std::vector<std::string> by_number = files;
    sort_by_number(by_number);
    if (std::all_of(files.begin(), files.end(), is_iqf))
        return open_iqf(by_number);
    if (std::any_of(files.begin(), files.end(), is_iqf))
        refuse(".iqf files cannot be mixed with other kinds");
    require_range("the number of files", files.size(), 1, max_channels);

    // A shell lists ch10 before ch2, which nobody means.
    const bool reordered = files != by_number && std::is_sorted(files.begin(), files.end());
    std::vector<recording_layout> parts;
    for (const std::string& file : reordered ? by_number : files)
        parts.push_back(naming_file(file, [&] { return open_file(file); }));
    recording_layout layout = side_by_side(std::move(parts));
    if (reordered)
        layout.warnings.emplace_back("the files were given in alphabetical order, and are taken "
                                     "in the order of their numbers");
    return layout;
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
{
    std::vector<std::string> files;
    for (const std::string& path : paths) {
        if (path.empty())
            refuse("path is empty, but must name a recording");
        for (std::string& file : files_meant(path))
            files.push_back(std::move(file));
    }
    if (files.empty())
        refuse("paths is empty, but must name a recording");
    if (!std::isnan(sample_rate))
        require_positive("sample_rate", sample_rate);
    if (!std::isnan(frequency_hz))
        require_positive("frequency", frequency_hz);

    recording_layout layout = open_files(std::move(files));
    require_range("the number of channels", layout.channels(), 1, max_channels);
    const auto& positions = layout.positions_m;
    if (positions.size() > 1 &&
        std::equal(positions.begin() + 1, positions.end(), positions.begin())) {
        layout.warnings.push_back(layout.name + ": all elements are at one point, so its geometry "
                                                "is ignored");
        layout.positions_m.clear();
    }
    if (std::isnan(layout.captures[0].frequency_hz) && layout.captures.size() > 1)
        layout.captures[0].frequency_hz = layout.captures[1].frequency_hz;
    override_captures(layout.captures, &capture::sample_rate, sample_rate);
    override_captures(layout.captures, &capture::frequency_hz, frequency_hz);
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
