// SPDX-License-Identifier: GPL-3.0-or-later
#include "number_table.h"

#include "common/require.h"
#include "numbers.h"

#include <boost/algorithm/string.hpp>
#include <boost/tokenizer.hpp>

#include <algorithm>

namespace gr::subspace {

namespace {

std::optional<double> cell_number(std::string cell)
{
    std::replace(cell.begin(), cell.end(), ',', '.');
    boost::replace_first(cell, "\u2212", "-");
    return parse_number(cell);
}

//! Such as #DIV/0!, #NAME? or #N/A.
bool is_spreadsheet_error(const std::string& cell)
{
    return cell == "#N/A" ||
           (cell.find(' ') == std::string::npos && (cell.back() == '!' || cell.back() == '?'));
}

std::vector<table_row> split_rows(const std::vector<std::string>& lines, const char* separator)
{
    using splitter = boost::escaped_list_separator<char>;
    std::vector<table_row> rows, remarks;
    for (std::size_t i = 0; i < lines.size(); ++i) {
        table_row row{ static_cast<int>(i) + 1, {}, {} };
        for (const std::string& token : boost::tokenizer(lines[i], splitter("", separator, "\""))) {
            const std::string cell = boost::trim_copy(token);
            if (cell.empty() && *separator == ' ')
                continue;
            row.numbers.push_back(cell_number(cell));
            row.cells.push_back(cell);
        }
        const bool blank = std::all_of(row.cells.begin(), row.cells.end(),
                                       [](const std::string& cell) { return cell.empty(); });
        // NumPy writes its header as a comment, so one before the numbers is kept.
        const bool comment =
            !blank && boost::starts_with(row.cells[0], "#") && !is_spreadsheet_error(row.cells[0]);
        if (comment)
            std::fill(row.numbers.begin(), row.numbers.end(), std::nullopt);
        if (blank)
            continue;
        if (comment && !rows.empty() && rows.back().number_count() > 1)
            remarks.push_back(std::move(row));
        else
            rows.push_back(std::move(row));
    }
    rows.insert(rows.end(), remarks.begin(), remarks.end());
    return rows;
}

} // namespace

int table_row::number_count() const
{
    return static_cast<int>(numbers.size() -
                            std::count(numbers.begin(), numbers.end(), std::nullopt));
}

std::vector<table_row> parse_number_table(std::string_view content)
{
    if (content.find('\0') != std::string_view::npos)
        refuse("is not UTF-8 text; save it as CSV UTF-8");
    std::string unix_text(without_byte_order_mark(content));
    boost::replace_all(unix_text, "\r\n", "\n");
    boost::replace_all(unix_text, "\u00A0", " ");
    std::vector<std::string> lines;
    boost::split(lines, unix_text, boost::is_any_of("\r\n"));

    // A separator that splits decimal commas leaves cells such as "5;0", so it gives fewer rows
    // of numbers alone than the true one.
    std::vector<table_row> best;
    std::pair<int, int> best_score(-1, 0);
    for (const char* separator : { ";", "\t", ",", " \t", "|" }) {
        std::vector<table_row> rows = split_rows(lines, separator);
        std::pair<int, int> score;
        for (const table_row& row : rows)
            if (row.number_count() > 1)
                score = { score.first + 1, score.second + row.number_count() -
                                               static_cast<int>(row.cells.size()) +
                                               std::count(row.cells.begin(), row.cells.end(), "") };
        if (score > best_score)
            std::tie(best, best_score) = std::pair(std::move(rows), score);
    }
    return best;
}

} // namespace gr::subspace
