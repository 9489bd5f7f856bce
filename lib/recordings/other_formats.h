// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "recording_layout.h"

namespace gr::subspace {

//! WAV, RF64, Wave64 or FLAC.
recording_layout open_sound_file(const std::string& path, const recording_options& options);

//! A MATLAB or Octave file of version 4 to 7.3. Its array is held in memory.
recording_layout open_mat(const std::string& path, const recording_options& options);

//! What GNU Radio's File Meta Sink wrote, with its headers in it or beside it. Nothing for any
//! other file.
std::optional<recording_layout> open_if_file_meta(const std::string& path,
                                                  const recording_options& options);

} // namespace gr::subspace
