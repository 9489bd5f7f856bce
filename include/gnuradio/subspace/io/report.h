// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/recovery/items.h>
#include <gnuradio/subspace/survey/transmission.h>

#include <pmt/pmt.h>

#include <string>

//! \file
//! Results as users see them. JSON and PMT have the same keys, which docs/formats.md lists. A
//! time, frequency or rate that is unknown is left out.

namespace gr::subspace {

//! One line, without its newline.
std::string to_json(const decision& result);
std::string to_json(const recovery_result& result);
std::string to_json(const transmission& result);

//! A dictionary. Lists of numbers are f64 vectors, and other lists are PMT vectors.
pmt::pmt_t to_pmt(const decision& result);
pmt::pmt_t to_pmt(const recovery_result& result);
pmt::pmt_t to_pmt(const transmission& result);

const char* name(channel_state state);

//! The reason in words, or an empty string for `distrust::none`.
const char* name(distrust reason);
const char* remedy(distrust reason); //!< what to do about it

} // namespace gr::subspace
