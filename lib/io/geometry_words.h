// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "number_table.h"

#include <gnuradio/subspace/array/antenna_array.h>

//! \file
//! What the words of a geometry file say of its numbers.

namespace gr::subspace {

struct table_unit {
    double scale = 1;
    length_unit kind = length_unit::metres;
};

//! The words of a heading such as "Position X (mm)".
class heading
{
public:
    explicit heading(const std::string& cell);

    bool has(std::initializer_list<const char*> words) const;

    //! 0, 1 or 2 if it names one axis, else -1.
    int axis() const;
    bool names_channel() const { return has({ "channel", "chan", "ch", "rx", "port", "input" }); }
    std::optional<table_unit> unit() const;

private:
    std::vector<std::string> d_words;
};

//! The text above and under the table. "In cm" names the table's unit; "25 cm" need not.
class table_notes
{
public:
    explicit table_notes(const std::vector<table_row>& rows);

    //! Nothing if they name none, or several.
    std::optional<table_unit> unit() const;

    //! For a table with no unit: throws if the text makes another than metres likely.
    void require_metres(double extent) const;

private:
    struct mention {
        int line;
        std::string word;
        table_unit unit;
        std::optional<double> amount;
    };
    std::vector<mention> d_mentions;
};

} // namespace gr::subspace
