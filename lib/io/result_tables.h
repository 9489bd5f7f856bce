// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/recovery/items.h>
#include <gnuradio/subspace/result_sink.h>
#include <gnuradio/subspace/survey/transmission.h>

//! \file
//! Results as CSV. The functions append whole lines to `out`.

namespace gr::subspace {

void append_csv_header(result_kind kind, std::string& out);
void append_csv(const transmission& heard, std::string& out);
void append_csv(const decision& sensed, std::string& out);
void append_csv(const recovery_result& result, std::string& out);

} // namespace gr::subspace
