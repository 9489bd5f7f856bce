// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/types.h>

namespace gr::subspace {

//! Whether samples pile up on a converter's rails, also if their phase has been turned since.
bool is_clipping(const sample* samples, std::size_t length);

} // namespace gr::subspace
