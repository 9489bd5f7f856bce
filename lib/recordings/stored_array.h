// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "recording_layout.h"

namespace gr::subspace {

//! Numbers as NumPy, MATLAB or a WAV file hold them, with no word on what the axes mean.
struct stored_array {
    sample_format format;
    std::vector<std::uint64_t> shape;
    bool by_columns = false;    //!< the first index runs fastest
    byte_range data;            //!< shorter than the shape needs, if the file is truncated
    reader_factory decoder;     //!< if set, it gives the bytes of `data`
    bool samples_first = false; //!< the format itself says that it is [samples, channels]
};

//! Makes a real array complex: its `axis`, of length 2, holds I and Q.
void join_parts(stored_array& array, std::size_t axis);

//! Finds the axes of the channels, the samples, and I and Q. Asks if real numbers may be either.
recording_layout array_layout(stored_array array, const std::string& name,
                              const recording_options& options);

struct variable {
    std::string name;
    std::vector<std::uint64_t> shape;
    std::function<stored_array()> open;
};

//! Of a file of named arrays: the one that holds samples, or numbered ones as its channels.
recording_layout layout_of_variables(std::vector<variable> variables, const std::string& path,
                                     const recording_options& options);

} // namespace gr::subspace
