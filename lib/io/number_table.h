// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gr::subspace {

struct table_row {
    int line = 0;
    std::vector<std::string> cells;
    std::vector<std::optional<double>> numbers; //!< one per cell

    int number_count() const;
};

//! The rows of CSV that are not blank; comments among the numbers come last. The separator is a
//! semicolon, a tab, a comma or spaces, whichever splits the text into numbers; a comma inside a
//! cell is a decimal one.
std::vector<table_row> parse_number_table(std::string_view content);

} // namespace gr::subspace
