// SPDX-License-Identifier: GPL-3.0-or-later
#include "files.h"
#include "geometry_words.h"
#include "numbers.h"

#include <gnuradio/subspace/io/geometry_file.h>

#include <boost/algorithm/string.hpp>

#include <algorithm>
#include <array>
#include <numeric>
#include <set>

namespace gr::subspace {

namespace {

using row_iterator = std::vector<table_row>::const_iterator;

//! Where x, y and z are in a row, and in what.
struct geometry_columns {
    std::array<int, 3> index = { -1, -1, -1 };
    std::vector<std::string> names; //!< of all columns, if they have any
};

std::optional<geometry_columns> columns_by_name(const table_row& header)
{
    geometry_columns columns;
    columns.names = header.cells;
    for (int i = 0; i < static_cast<int>(header.cells.size()); ++i) {
        const heading words(header.cells[i]);
        const int axis = words.axis();
        if (axis < 0)
            continue;
        if (columns.index[axis] >= 0)
            refuse("line ", header.line, " names the column ", "xyz"[axis], " twice");
        columns.index[axis] = i;
    }
    return columns.index[0] >= 0 && columns.index[1] >= 0 ? std::optional(columns) : std::nullopt;
}

//! A column's numbers, also from such labels as "ch2". Empty unless every row has one.
std::vector<double> labels_in(std::size_t column, row_iterator first, row_iterator end)
{
    std::vector<double> labels;
    for (auto row = first; row != end; ++row) {
        const std::string cell = column < row->cells.size() ? row->cells[column] : "";
        const auto label = cell.empty() || row->numbers[column]
                               ? (cell.empty() ? std::nullopt : row->numbers[column])
                               : parse_number(cell.substr(cell.find_last_not_of("0123456789") + 1));
        if (!label)
            return {};
        labels.push_back(*label);
    }
    return labels;
}

//! Whether they are 0, 1, 2... or 1, 2, 3... in any order.
bool counts_rows(std::vector<double> labels)
{
    std::sort(labels.begin(), labels.end());
    for (std::size_t i = 0; i < labels.size(); ++i)
        if (labels[i] != static_cast<double>(i) + (labels[0] == 1))
            return false;
    return !labels.empty();
}

//! With no names, three numbers a row may be x, y and z, or an index, x and y.
bool starts_with_index(const std::vector<int>& numeric, row_iterator first, row_iterator end)
{
    if (numeric.size() < 3 || !counts_rows(labels_in(numeric[0], first, end)))
        return false;
    const auto varies = [&](int column) {
        const std::vector<double> values = labels_in(column, first, end);
        return std::adjacent_find(values.begin(), values.end(), std::not_equal_to()) !=
               values.end();
    };
    if (numeric.size() == 3 && !varies(numeric[1]) && !varies(numeric[2]))
        return false; // or all would be at one point
    if (numeric.size() == 3 && (!varies(numeric[1]) || !varies(numeric[2]) || end - first < 3))
        refuse("its first column may be an index or x: add a header, such as channel,x,y or x,y,z");
    return end - first >= 3;
}

geometry_columns columns_by_position(const table_row* header, row_iterator top, row_iterator end)
{
    const table_row& first = *top;
    geometry_columns columns;
    if (header && header->cells.size() == first.cells.size())
        columns.names = header->cells;
    std::vector<int> numeric;
    for (int i = 0; i < static_cast<int>(first.cells.size()); ++i) {
        const heading words(columns.names.empty() ? "" : columns.names[i]);
        if (words.has({ "lat", "latitude", "east", "easting", "north", "northing", "radius" }))
            refuse("line ", header->line, " has the column ", quote(header->cells[i]),
                   ", but positions must be x (ahead), y (to the left) and z (up)");
        const bool label = words.names_channel() ||
                           words.has({ "id", "index", "no", "antenna", "ant", "element" });
        if (first.numbers[i] ? !label : !numeric.empty() && !first.cells[i].empty())
            numeric.push_back(i);
    }
    if (starts_with_index(numeric, top, end))
        numeric.erase(numeric.begin());
    if (numeric.size() < 2 || numeric.size() > 3)
        refuse("line ", first.line, " has ", numeric.size(), " values, but must have 2 or 3; ",
               "name the columns x, y and z, and use semicolons between decimal commas");
    std::copy(numeric.begin(), numeric.end(), columns.index.begin());
    return columns;
}

geometry_columns find_columns(const std::vector<table_row>& rows, row_iterator first)
{
    for (auto header = first; header != rows.begin();) {
        table_row names = *--header;
        if (names.cells[0] == "#" && names.cells.size() > first->cells.size())
            names.cells.erase(names.cells.begin());
        // Spaces split "x (mm)" in two.
        for (std::size_t i = names.cells.size(); i-- > 1;)
            if (names.cells[i].find_first_of("([") == 0) {
                names.cells[i - 1] += names.cells[i];
                names.cells.erase(names.cells.begin() + static_cast<long>(i));
            }
        const auto columns = columns_by_name(names);
        if (columns && first->number_count() > static_cast<int>(names.cells.size()))
            refuse("line ", first->line, " has more numbers than line ", names.line, " has names");
        if (columns)
            return *columns;
    }
    return columns_by_position(first == rows.begin() ? nullptr : &*(first - 1), first, rows.end());
}

//! Each axis takes the unit of its own heading, or of a row of units, or of another axis. Failing
//! those, a column of units or the text around the table may name one.
std::array<std::optional<table_unit>, 3> units_of(const geometry_columns& columns,
                                                  const table_row* above, const table_row& row,
                                                  std::optional<table_unit> in_text)
{
    for (std::size_t i = 0; i < std::min(columns.names.size(), row.cells.size()); ++i)
        if (heading(columns.names[i]).has({ "unit", "units" }) && !row.cells[i].empty() &&
            !(in_text = heading(row.cells[i]).unit()))
            refuse("line ", row.line, " has the unit ", quote(row.cells[i]), ", which is unknown");
    std::array<std::optional<table_unit>, 3> units;
    for (int axis = 0; axis < 3 && columns.index[axis] >= 0; ++axis) {
        const std::size_t i = columns.index[axis];
        if (i < columns.names.size())
            units[axis] = heading(columns.names[i]).unit();
        // Split by spaces, a row of units has no cells under the labels.
        if (!units[axis] && above && above->cells.size() == row.cells.size() &&
            i < row.cells.size())
            units[axis] = heading(above->cells[i]).unit();
    }
    for (const auto& unit : units)
        if (!in_text)
            in_text = unit;
    for (auto& unit : units)
        if (!unit)
            unit = in_text;
    return units;
}

//! The channel of each row.
std::vector<Eigen::Index> channel_order(const geometry_columns& columns, row_iterator first,
                                        row_iterator end)
{
    std::vector<Eigen::Index> order(end - first);
    std::iota(order.begin(), order.end(), 0);
    std::optional<std::size_t> shuffled;
    for (std::size_t i = 0; i < first->cells.size(); ++i) {
        const std::vector<double> labels = labels_in(i, first, end);
        if (labels.empty() || std::count(columns.index.begin(), columns.index.end(), i))
            continue;
        const bool channels =
            heading(i < columns.names.size() ? columns.names[i] : "").names_channel() ||
            heading(first->cells[i]).names_channel();
        const bool ascend =
            std::adjacent_find(labels.begin(), labels.end(), std::greater_equal()) == labels.end();
        if (channels && !ascend && !counts_rows(labels))
            refuse("column ", i + 1, " must give each channel once, counting from 0 or from 1");
        if (channels) {
            for (std::size_t row = 0; row < labels.size(); ++row)
                order[row] = std::count_if(labels.begin(), labels.end(),
                                           [&](double label) { return label < labels[row]; });
            return order;
        }
        if (!ascend && counts_rows(labels))
            shuffled = i;
    }
    if (shuffled)
        refuse("column ", *shuffled + 1, " numbers the rows out of order: name it \"channel\" if ",
               "it gives the channels, or else remove it");
    return order;
}

int filled_cells(const table_row& row)
{
    return static_cast<int>(row.cells.size() - std::count(row.cells.begin(), row.cells.end(), ""));
}

antenna_array parse_geometry(std::string_view content, double frequency_hz)
{
    std::vector<table_row> rows = parse_number_table(content);
    // A row that starts with a number is meant as a position, even if the rest is mistyped.
    const auto is_position = [](const table_row& row) {
        return (row.number_count() > 1 && filled_cells(row) - row.number_count() < 3) ||
               (row.numbers[0] && filled_cells(row) > 1) ||
               (row.number_count() > 0 && boost::starts_with(row.cells[0], "#"));
    };
    const auto is_note = [](const table_row& row) {
        return row.number_count() == 0 || heading(row.cells[0]).has({ "total", "sum", "mean" });
    };
    std::vector<table_row> notes;
    for (; !rows.empty() && is_note(rows.back()); rows.pop_back())
        notes.push_back(rows.back());
    const auto first = std::find_if(rows.cbegin(), rows.cend(), is_position);
    if (first == rows.cend())
        refuse("has no rows of 2 or 3 numbers");
    if (first != rows.cbegin() && (first - 1)->number_count() > 0 &&
        (first - 1)->cells.size() == first->cells.size())
        refuse("line ", (first - 1)->line, " is neither a header nor a whole position");
    require_range("the number of positions", rows.cend() - first, 2, max_channels);

    geometry_columns columns = find_columns(rows, first);
    const auto has_height = [z = static_cast<std::size_t>(columns.index[2])](const table_row& row) {
        return z < row.cells.size() && !row.cells[z].empty();
    };
    if (std::none_of(first, rows.cend(), has_height))
        columns.index[2] = -1;
    notes.insert(notes.end(), rows.cbegin(), first);
    const table_notes text_around(notes);
    const std::vector<Eigen::Index> order = channel_order(columns, first, rows.cend());
    rmatrix positions = rmatrix::Zero(rows.cend() - first, 3);
    std::set<length_unit> kinds;
    for (auto row = first; row != rows.cend(); ++row) {
        const auto units = units_of(columns, first == rows.cbegin() ? nullptr : &*(first - 1), *row,
                                    text_around.unit());
        if (row->number_count() > first->number_count())
            refuse("line ", row->line, " has more numbers than line ", first->line);
        for (int axis = 0; axis < 3 && columns.index[axis] >= 0; ++axis) {
            const std::size_t i = columns.index[axis];
            if (i >= row->cells.size() || !row->numbers[i])
                refuse("line ", row->line, " has ",
                       quote(i < row->cells.size() ? row->cells[i] : ""), " for ", "xyz"[axis],
                       ", which is not a number");
            if (units[axis])
                kinds.insert(units[axis]->kind);
            positions(order[row - first], axis) =
                *row->numbers[i] * units[axis].value_or(table_unit()).scale;
        }
    }
    if (kinds.size() > 1)
        refuse("mixes wavelengths with other units");
    if (kinds.empty())
        text_around.require_metres(
            (positions.colwise().maxCoeff() - positions.colwise().minCoeff()).norm());
    return { positions, kinds.empty() ? length_unit::metres : *kinds.begin(), frequency_hz };
}

} // namespace

antenna_array read_geometry(const std::string& path, double frequency_hz)
{
    return naming_file(path, [&] {
        const byte_range file = whole_file(path);
        require_range("its size in bytes", file.size, 0, 1 << 18);
        return parse_geometry(read_document(file), frequency_hz);
    });
}

} // namespace gr::subspace
