// SPDX-License-Identifier: GPL-3.0-or-later
#include "file_list.h"

#include "folder.h"
#include "io/numbers.h"

#include <boost/algorithm/string.hpp>

#include <algorithm>
#include <cstring>
#include <set>

namespace gr::subspace {

namespace {

constexpr const char* decimal_digits = "0123456789";

//! The numbers in a name, from its end.
std::vector<double> numbers_in(const std::string& name)
{
    std::vector<std::string> pieces;
    boost::split(pieces, name, !boost::is_digit(), boost::token_compress_on);
    std::vector<double> numbers;
    for (auto piece = pieces.rbegin(); piece != pieces.rend(); ++piece)
        if (const auto number = parse_number(*piece))
            numbers.push_back(*number);
    return numbers;
}

std::string without_leading_zeros(const std::string& name)
{
    std::string shorter;
    for (std::size_t i = 0; i < name.size(); ++i)
        if (name[i] != '0' || !std::isdigit(static_cast<unsigned char>(name[i + 1])) ||
            (!shorter.empty() && std::isdigit(static_cast<unsigned char>(shorter.back()))))
            shorter += name[i];
    return shorter;
}

std::string prefix_of_run(const fs::path& path)
{
    const std::string stem = fs::path(path).replace_extension();
    return boost::to_lower_copy(stem.substr(0, stem.find_last_not_of(decimal_digits) + 1));
}

//! A folder may hold notes and results too, so only its files of the first of these kinds count.
std::vector<std::string> recordings_among(const std::vector<std::string>& files, bool any_name)
{
    std::vector<std::string> chosen;
    const auto choose = [&](auto test) {
        if (chosen.empty())
            std::copy_if(files.begin(), files.end(), std::back_inserter(chosen), test);
    };
    for (const auto& kinds : std::initializer_list<std::set<file_kind>>{
             { file_kind::iqf, file_kind::raw },
             { file_kind::sigmf_meta, file_kind::sigmf_archive },
             { file_kind::npy, file_kind::npz, file_kind::mat, file_kind::sound } })
        choose([&](const std::string& file) { return kinds.count(kind_of(file)) > 0; });
    static const std::set<std::string> notes = { ".hdr", ".txt", ".csv", ".json", ".jsonl",
                                                 ".md",  ".log", ".png", ".ini",  ".db" };
    choose([&](const std::string& file) { return any_name && !notes.count(extension_of(file)); });
    choose([&](const std::string& file) { return fs::exists(file + ".hdr"); });
    return chosen;
}

} // namespace

std::optional<sample_format> raw_format_of(const fs::path& path)
{
    return path.has_extension() ? raw_format_named(extension_of(path).substr(1)) : std::nullopt;
}

file_kind kind_of(const fs::path& path)
{
    static const std::map<std::string, file_kind> kinds = {
        { ".sigmf-meta", file_kind::sigmf_meta },
        { ".sigmf-collection", file_kind::sigmf_meta },
        { ".sigmf-data", file_kind::sigmf_data },
        { ".sigmf", file_kind::sigmf_archive },
        { ".npy", file_kind::npy },
        { ".npz", file_kind::npz },
        { ".mat", file_kind::mat },
        { ".wav", file_kind::sound },
        { ".rf64", file_kind::sound },
        { ".w64", file_kind::sound },
        { ".flac", file_kind::sound },
        { ".iqf", file_kind::iqf }
    };
    if (const auto known = kinds.find(extension_of(path)); known != kinds.end())
        return known->second;
    if (extension_of(path.stem()) == ".sigmf") // such as .sigmf.gz
        return file_kind::sigmf_archive;
    return raw_format_of(path) ? file_kind::raw : file_kind::other;
}

bool comes_before(const std::string& a, const std::string& b)
{
    const auto plain = [](const std::string& name) {
        return without_leading_zeros(boost::to_lower_copy(name));
    };
    return ::strverscmp(plain(a).c_str(), plain(b).c_str()) < 0;
}

std::vector<std::string> files_meant(const std::string& path, bool any_name)
{
    if (fs::exists(path) && !fs::is_directory(path))
        return { path };
    for (const char* extension : { ".sigmf-collection", ".sigmf-meta", ".sigmf", ".sigmf-data",
                                   ".sigmf.gz", ".sigmf.xz", ".sigmf.zip" })
        if (fs::exists(path + extension))
            return { path + extension };

    const bool is_folder = fs::is_directory(path);
    const fs::path directory = is_folder ? fs::path(path) : fs::absolute(path).parent_path();
    const std::string prefix = boost::to_lower_copy(fs::path(path).filename().string()) + "_";
    std::vector<std::string> files;
    std::error_code no_such_folder;
    for (const auto& entry : fs::directory_iterator(directory, no_such_folder))
        if ((is_folder || prefix_of_run(entry.path().filename()) == prefix) && !is_hidden(entry) &&
            !entry.is_directory())
            files.push_back(entry.path());
    files = recordings_among(files, any_name);
    if (files.empty() && is_folder)
        refuse(path, ": is a folder with no recording of a known kind; for raw files of another ",
               "name, give --format");
    if (files.empty())
        throw std::system_error(ENOENT, std::generic_category(), path);
    std::sort(files.begin(), files.end(), comes_before);
    return files;
}

bool are_alphabetical(const std::vector<std::string>& paths)
{
    const auto as_a_dictionary = [](const std::string& a, const std::string& b) {
        return boost::ilexicographical_compare(a, b);
    };
    // Most locales skip the punctuation, which puts ch10.cf32 before ch1.cf32.
    const auto by_letters_and_digits = [&](std::string a, std::string b) {
        for (std::string* name : { &a, &b })
            name->erase(std::remove_if(name->begin(), name->end(), boost::is_punct()), name->end());
        return as_a_dictionary(a, b);
    };
    return std::is_sorted(paths.begin(), paths.end()) ||
           std::is_sorted(paths.begin(), paths.end(), as_a_dictionary) ||
           std::is_sorted(paths.begin(), paths.end(), by_letters_and_digits);
}

void require_one_whole_take(const std::vector<std::string>& names)
{
    std::vector<std::vector<double>> numbers;
    std::size_t places = SIZE_MAX;
    for (const std::string& name : names) {
        numbers.push_back(numbers_in(fs::path(name).replace_extension()));
        places = std::min(places, numbers.back().size());
    }
    // The channel's number is the one that differs in all, and most nearly counts them.
    std::set<double> channels;
    bool some_repeat = false;
    const auto span = [](const std::set<double>& of) { return *of.rbegin() - *of.begin() + 1; };
    for (std::size_t place = 0; place < places && names.size() > 1; ++place) {
        std::set<double> seen;
        for (const std::vector<double>& each : numbers)
            seen.insert(each[place]);
        some_repeat |= seen.size() > 1 && seen.size() < names.size();
        if (seen.size() == names.size() && (channels.empty() || span(seen) < span(channels)))
            channels = seen;
    }
    const std::string all = text(names.front(), " to ", names.back());
    if (channels.empty() && some_repeat)
        refuse(all, ": the same channel numbers come more than once, as in two takes: give one ",
               "take, or --channels ", names.size(), " if these are one array");
    const auto count = static_cast<double>(names.size());
    if (channels.empty() || span(channels) == count || span(channels) > 2 * count - 1 ||
        std::adjacent_find(channels.begin(), channels.end(),
                           [](double a, double b) { return b == a + 1; }) == channels.end())
        return;
    refuse(all, ": channel ",
           *std::adjacent_find(channels.begin(), channels.end(),
                               [](double a, double b) { return b != a + 1; }) +
               1,
           " is missing: add it, or give --channels ", names.size(), " if there are no more");
}

void require_one_run(const std::vector<std::string>& paths)
{
    for (const std::string& path : paths)
        if (prefix_of_run(path) != prefix_of_run(paths[0]))
            refuse(paths[0], " and ", path, " are of two takes: name one by its prefix");
}

} // namespace gr::subspace
