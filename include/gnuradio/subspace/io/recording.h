// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/subspace/array/antenna_array.h>
#include <gnuradio/subspace/io/timestamp.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace gr::subspace {

//! What changes at a sample of a recording.
struct capture {
    std::uint64_t sample_start = 0;
    double frequency_hz = unknown;
    double sample_rate = unknown;
    std::optional<timestamp> time{};
    std::string gap{}; //!< why samples are missing just before, if any are
};

//! A stream tag that Recording Sink stored.
struct stored_tag {
    std::uint64_t offset = 0;
    std::string key;
    std::string value_json;
};

struct recording_layout;

//! The description of a multi-channel recording. Cheap to copy; it keeps no file open.
class recording
{
public:
    //! Takes SigMF (a meta file, data file, stem, collection or archive), NumPy `.npy`, raw files
    //! such as `.cf32`, and Heimdall `.iqf` (files, a folder or a prefix). Several paths give
    //! further channels, except that `.iqf` files follow each other in time. A rate or frequency
    //! given here replaces the files'.
    //!
    //! Throws std::invalid_argument for bad content and std::system_error if a file cannot be
    //! read; both name the file.
    explicit recording(const std::vector<std::string>& paths, double sample_rate = unknown,
                       double frequency_hz = unknown);

    const std::string& format() const;
    std::string datatype() const; //!< by its SigMF name
    int channels() const;
    std::uint64_t samples() const; //!< whole ones, per channel
    double sample_rate() const;
    double frequency_hz() const; //!< at the start
    std::optional<antenna_array> array() const;

    //! In order, the first at sample 0.
    const std::vector<capture>& captures() const;
    const std::vector<stored_tag>& tags() const;

    //! What was cut, left out or assumed.
    const std::vector<std::string>& warnings() const;

private:
    friend class recording_reader;
    std::shared_ptr<const recording_layout> d_layout;
};

//! Reads samples from anywhere in a recording, in constant memory.
//!
//! Integers are scaled to [-1, 1). Real samples become the real part of their analytic signal,
//! since a real signal would show each emitter twice, once at the mirrored bearing.
class recording_reader
{
public:
    explicit recording_reader(const recording& source);
    ~recording_reader();

    //! `to` has a pointer for each channel. The range must lie within the recording.
    void read(std::uint64_t start, std::size_t count, sample* const* to);

private:
    class group_reader;
    std::shared_ptr<const recording_layout> d_layout;
    std::vector<group_reader> d_groups;
    std::vector<char> d_bytes;
    std::vector<sample> d_real;
};

} // namespace gr::subspace
